package io.fencegate.protocol;

/** Names one lease as the stores know it. The number alone would not do, because lost lock state can repeat one. */
public sealed interface LeaseRef permits Token, LeaseDigest {
    /** The number of the lease's token. */
    long number();

    /** The digest of the token's secret. Stores keep this, never the secret. */
    String leaseId();
}

package io.fencegate.client;

/** Why a lease is no longer held. */
public enum LossReason {
    /** Its time ran out by this client's clock: no renewal got through, or it does not renew itself. */
    EXPIRED,
    /** It reached the limit set with {@link LockRequest#maxHold}. */
    MAX_HOLD,
    /** The lock service no longer has it: it was revoked or released, or the lock state was lost. */
    ENDED,
    /** A newer token has touched one of its files. */
    SUPERSEDED
}

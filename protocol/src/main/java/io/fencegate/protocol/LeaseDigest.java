package io.fencegate.protocol;

/**
 * A lease's number and digest, as {@code NUMBER.DIGEST}. Unlike a {@link Token} it proves nothing, because every fence
 * shows both. So the lock service takes it only from an admin, who vouches for it.
 */
public record LeaseDigest(long number, String leaseId) implements LeaseRef {
    /** That of this lease. */
    public static LeaseDigest of(LeaseRef lease) {
        return new LeaseDigest(lease.number(), lease.leaseId());
    }

    /**
     * Reads what {@link #text} wrote.
     *
     * @throws RefusedException with {@code bad-token}, if it has another form
     */
    public static LeaseDigest parse(String text) {
        Token sameForm = Token.parse(text);
        return new LeaseDigest(sameForm.number(), sameForm.secret());
    }

    /** The number and the digest. */
    public String text() {
        return number + "." + leaseId;
    }

    @Override
    public String toString() {
        return Long.toString(number);
    }
}

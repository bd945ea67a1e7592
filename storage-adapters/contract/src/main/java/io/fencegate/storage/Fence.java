package io.fencegate.storage;

import static java.util.Objects.requireNonNull;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.RefusedException;

/**
 * A token as a store remembers it.
 *
 * @param lease a digest of the token's secret, which tells apart two leases that were given one number
 */
public record Fence(long number, String lease, String owner) {
    /** No digest of a secret is this short. */
    private static final String ENDED = "ended";

    /** Neither text may be null. */
    public Fence {
        requireNonNull(lease);
        requireNonNull(owner);
    }

    /** A fence with the same number that shuts this one's token out, and no newer one. Raising it needs no lease. */
    public Fence ended() {
        return new Fence(number, ENDED, owner);
    }

    /** Whether this is an {@linkplain #ended ended} fence. */
    public boolean hasEnded() {
        return lease.equals(ENDED);
    }

    /** Whether both stand for one token, so that raising the one over the other changes nothing. */
    public boolean sameToken(Fence other) {
        return number == other.number && lease.equals(other.lease);
    }

    /** Whether this fence shuts the other one out: that has a lower number, or the same number with another secret. */
    public boolean refuses(Fence other) {
        return other.number < number || (other.number == number && !sameToken(other) && !other.hasEnded());
    }

    /** Fails with {@code stale-token} if this fence, which is the path's, shuts the other one out. */
    public void admit(Fence other, FilePath path) {
        if (refuses(other)) {
            String why = hasEnded() && number == other.number
                    ? "its lease has ended, and its changes to '%s' were shut out".formatted(path)
                    : "token %d has touched '%s' since".formatted(number, path);
            String detail = "Token %d is stale: %s. Nothing was written. Take a new lease and read the file again."
                    .formatted(other.number, why);
            throw RefusedException.staleToken(detail, number, owner);
        }
    }
}

package io.fencegate.storage;

import static java.util.Objects.requireNonNull;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.Token;

/**
 * A token as a store remembers it.
 *
 * @param lease a digest of the token's secret, which tells apart two leases that were given one number
 */
public record Fence(long number, String lease, String owner) {
    /** Neither text may be null. */
    public Fence {
        requireNonNull(lease);
        requireNonNull(owner);
    }

    /** The fence that this token sets. The owner is only for people to read. */
    public static Fence of(Token token, String owner) {
        return new Fence(token.number(), token.leaseId(), owner);
    }

    /** Whether this fence shuts the other one out: that has a lower number, or the same number with another secret. */
    public boolean refuses(Fence other) {
        return other.number < number || (other.number == number && !other.lease.equals(lease));
    }

    /** Fails with {@code stale-token} if this fence, which is the path's, shuts the other one out. */
    public void admit(Fence other, FilePath path) {
        if (refuses(other)) {
            String detail =
                    "Token %d is stale: token %d has touched '%s' since. Nothing was written. Take a new lease and read the file again."
                            .formatted(other.number, number, path);
            throw RefusedException.staleToken(detail, number);
        }
    }
}

package io.fencegate.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body of {@code POST /v1/leases/batch}: lease calls that share one request. They run in order, and none waits. */
public record LeaseBatch(@Nullable List<BatchedCall> calls) {
    /** How many calls one request may have. */
    public static final int MAX_CALLS = 64;

    /**
     * Has exactly one of {@code acquire}, {@code renew} and {@code release}.
     *
     * @param idempotencyKey only with {@code acquire}
     * @param renew the token to renew
     * @param ttlMs only with {@code renew}
     * @param release the token to release
     */
    public record BatchedCall(
            LeaseRequests.@Nullable Acquire acquire,
            @Nullable String idempotencyKey,
            @Nullable String renew,
            @Nullable Long ttlMs,
            @Nullable String release) {
        /** Without the tokens and the key. */
        @Override
        public String toString() {
            return "a batched call";
        }
    }

    /** The answer, with one result for each call. */
    public record BatchResults(List<BatchResult> results) {}

    /** A call that has failed has a problem. One that has succeeded has its lease or, for a release, nothing. */
    public record BatchResult(
            @Nullable LeaseInfo lease, @Nullable Problem problem) {}
}

package io.fencegate.protocol;

import static io.fencegate.protocol.ProblemCode.LOCK_HELD;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The request breaks a rule, such as that of the fence. It has not applied and never will. */
public final class RefusedException extends ProblemException {

    private final @Nullable Long fence;
    private final @Nullable String fenceOwner;
    private final transient @Nullable List<LeaseInfo> holders;

    RefusedException(
            ProblemCode code,
            String message,
            @Nullable Long fence,
            @Nullable String fenceOwner,
            @Nullable List<LeaseInfo> holders) {
        super(code, message);
        this.fenceOwner = fenceOwner;
        this.fence = fence;
        this.holders = holders;
    }

    /** A {@code stale-token} refusal, by the fence with this number and, if that is known, owner. */
    public static RefusedException staleToken(String message, long fence, @Nullable String owner) {
        return new RefusedException(STALE_TOKEN, message, fence, owner, null);
    }

    /** A {@code lock-held} refusal, which names some of the leases in the way. */
    public static RefusedException lockHeld(String message, List<LeaseInfo> holders) {
        return new RefusedException(LOCK_HELD, message, null, null, holders);
    }

    /** With {@code stale-token}, the number that the path is fenced at. */
    public @Nullable Long fence() {
        return fence;
    }

    /** With {@code stale-token}, the owner of the lease that set the fence, if that is known. */
    public @Nullable String fenceOwner() {
        return fenceOwner;
    }

    /** With {@code lock-held}, some of the leases that are in the way. */
    public @Nullable List<LeaseInfo> holders() {
        return holders;
    }
}

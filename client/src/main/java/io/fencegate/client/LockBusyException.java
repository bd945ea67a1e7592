package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.LOCK_HELD;

import io.fencegate.protocol.LeaseInfo;
import java.util.List;

/** The names were not granted within the wait. */
public final class LockBusyException extends FencegateException {

    private final transient List<LeaseInfo> holders;

    /** For a lock provider of your own, or a test. */
    public LockBusyException(String message, List<LeaseInfo> holders) {
        super(LOCK_HELD, message, null);
        this.holders = holders;
    }

    /** Some of the leases in the way. None if only earlier waiters were. */
    public List<LeaseInfo> holders() {
        return holders;
    }
}

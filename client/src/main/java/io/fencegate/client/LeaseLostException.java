package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;

/** The lease is over, and the request changed nothing. Take a new lease and read again. */
public final class LeaseLostException extends FencegateException {

    private final LossReason reason;

    /** For a lock provider of your own, or a test. */
    public LeaseLostException(LossReason reason, String message) {
        super(reason == LossReason.SUPERSEDED ? STALE_TOKEN : LEASE_ENDED, message, null);
        this.reason = reason;
    }

    /** How the lease ended. */
    public LossReason reason() {
        return reason;
    }
}

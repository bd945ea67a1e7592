package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.INTERNAL_ERROR;
import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.LOCK_HELD;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request failed. Unless it is an {@link OutcomeUnknownException}, no file has changed. The subclasses are the
 * failures that a program can act on; this class itself stands for a wrong request, a refused key, a store's final
 * refusal or an interrupt.
 */
public class FencegateException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ProblemCode code;

    FencegateException(ProblemCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    public ProblemCode code() {
        return code;
    }

    static FencegateException of(ProblemCode code, String detail, @Nullable List<LeaseInfo> holders) {
        return switch (code) {
            case LOCK_HELD -> new LockBusyException(detail, requireNonNullElse(holders, List.of()));
            case LEASE_ENDED -> new LeaseLostException(LossReason.ENDED, detail);
            case STALE_TOKEN -> new LeaseLostException(LossReason.SUPERSEDED, detail);
            case WRITE_CONFLICT, PRECONDITION_FAILED -> new FileChangedException(code, detail);
            case UNAVAILABLE, INTERNAL_ERROR -> new UnavailableException(detail, null);
            case OUTCOME_UNKNOWN -> new OutcomeUnknownException(detail, null);
            default -> new FencegateException(code, detail, null);
        };
    }

    /** Restores the thread's interrupt flag. */
    static FencegateException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new FencegateException(UNAVAILABLE, "The thread was interrupted.", cause);
    }

    /** Runs a validation of the protocol, so that a wrong argument fails as it would at the server. */
    static <T> T validated(Supplier<T> validation) {
        try {
            return validation.get();
        } catch (ProblemException invalid) {
            throw of(invalid.code(), invalid.getMessage(), null);
        }
    }
}

package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.INTERNAL_ERROR;
import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.LOCK_HELD;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;

import io.fencegate.internal.http.Call;
import io.fencegate.internal.http.Failure;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request failed. Unless it is an {@link OutcomeUnknownException}, no file has changed. The subclasses are the
 * failures that a program can act on; this class itself stands for a wrong request, a refused key, a store's final
 * refusal or an interrupt.
 */
public class FencegateException extends RuntimeException {

    private final ProblemCode code;

    FencegateException(ProblemCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    /** Why the request failed. The codes are stable, and the messages are not. */
    public ProblemCode code() {
        return code;
    }

    /** A refusal speaks only for its own attempt. An earlier one that went unanswered may still have applied. */
    static RuntimeException of(Call call, Failure failure) {
        RuntimeException last = failure.cause() instanceof UncheckedIOException unreadable
                ? unreadable
                : failure.cause() instanceof InterruptedException interrupt ? interrupted(interrupt) : of(failure);
        return call.changesFile() && call.wentUnanswered() && !(last instanceof OutcomeUnknownException)
                ? new OutcomeUnknownException(
                        "The change may have applied: an attempt went unanswered. After that: " + last.getMessage(),
                        last)
                : last;
    }

    private static FencegateException of(Failure failure) {
        String detail = failure.detail();
        return switch (failure.code()) {
            case LOCK_HELD -> new LockBusyException(detail, failure.holders());
            case LEASE_ENDED -> new LeaseLostException(LossReason.ENDED, detail);
            case STALE_TOKEN -> new LeaseLostException(LossReason.SUPERSEDED, detail);
            case WRITE_CONFLICT, PRECONDITION_FAILED -> new FileChangedException(failure.code(), detail);
            case UNAVAILABLE, INTERNAL_ERROR -> new UnavailableException(detail, failure.retryAfter(), failure.cause());
            case OUTCOME_UNKNOWN -> new OutcomeUnknownException(detail, null);
            default -> new FencegateException(failure.code(), detail, null);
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
            throw new FencegateException(invalid.code(), invalid.getMessage(), null);
        }
    }
}

package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;

import org.jspecify.annotations.Nullable;

/** The change may have applied, or may yet. A read under a newer lease shows which, for good. */
public final class OutcomeUnknownException extends FencegateException {

    OutcomeUnknownException(String message, @Nullable Throwable cause) {
        super(OUTCOME_UNKNOWN, message, cause);
    }
}

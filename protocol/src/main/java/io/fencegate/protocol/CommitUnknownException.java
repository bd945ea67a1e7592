package io.fencegate.protocol;

import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;

/** A commit was not confirmed. It may have applied, or may yet. */
public final class CommitUnknownException extends ProblemException {

    CommitUnknownException(String message) {
        super(OUTCOME_UNKNOWN, message);
    }
}

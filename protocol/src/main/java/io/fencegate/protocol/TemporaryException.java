package io.fencegate.protocol;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

/** A store did not answer, or this instance is too busy. The same request may work later. */
public sealed class TemporaryException extends ProblemException permits ThrottledException {

    TemporaryException(String message) {
        super(UNAVAILABLE, message);
    }
}

package io.fencegate.protocol;

import static io.fencegate.protocol.ProblemCode.DAMAGED;

/** Fencegate's own stored state is damaged, or has a newer format. The message says what to repair. */
public final class DamagedStateException extends ProblemException {

    DamagedStateException(String message) {
        super(DAMAGED, message);
    }
}

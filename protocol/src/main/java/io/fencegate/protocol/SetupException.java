package io.fencegate.protocol;

import io.fencegate.protocol.internal.Text;

/** A setting is wrong, or a store is unfit for use. The message is one line for the operator. */
public final class SetupException extends RuntimeException {

    public SetupException(String message) {
        super(message);
    }

    public SetupException(String message, Throwable cause) {
        super(message + ": " + Text.rootMessage(cause), cause);
    }
}

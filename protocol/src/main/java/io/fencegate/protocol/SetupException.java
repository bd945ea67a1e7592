package io.fencegate.protocol;

import io.fencegate.protocol.internal.Text;

/** A setting is wrong, or a store is unfit for use. The message is one line for the operator. */
public final class SetupException extends RuntimeException {

    /** With a whole sentence. */
    public SetupException(String message) {
        super(message);
    }

    /** The message is continued with the innermost cause's own. */
    public SetupException(String message, Throwable cause) {
        super(message + ": " + Text.rootMessage(cause), cause);
    }
}

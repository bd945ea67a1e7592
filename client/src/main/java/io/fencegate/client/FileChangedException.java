package io.fencegate.client;

import io.fencegate.protocol.ProblemCode;

/** The file is not the version that this lease last saw, so nothing was written. Read it again. */
public final class FileChangedException extends FencegateException {

    FileChangedException(ProblemCode code, String message) {
        super(code, message, null);
    }
}

package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import org.jspecify.annotations.Nullable;

/** No server could carry the request out, in all the attempts of the {@link RetryPolicy}. Nothing was written. */
public final class UnavailableException extends FencegateException {
    private static final long serialVersionUID = 1;

    UnavailableException(String message, @Nullable Throwable cause) {
        super(UNAVAILABLE, message, cause);
    }
}

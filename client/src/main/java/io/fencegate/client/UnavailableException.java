package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** No server could carry the request out, in all the attempts of the {@link RetryPolicy}. Nothing was written. */
public final class UnavailableException extends FencegateException {

    /** How long a proxy has asked the client to stay away. */
    final Duration retryAfter;

    UnavailableException(String message, Duration retryAfter, @Nullable Throwable cause) {
        super(UNAVAILABLE, message, cause);
        this.retryAfter = retryAfter;
    }
}

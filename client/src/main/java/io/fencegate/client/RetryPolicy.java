package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;

import io.fencegate.internal.http.Call;
import io.fencegate.internal.http.Failure;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * How often a request is sent when it gets no answer, or {@code unavailable}. Each attempt goes to the next endpoint.
 * The pause doubles from {@code firstDelay} to {@code maxDelay}, with jitter.
 */
public record RetryPolicy(int maxAttempts, Duration firstDelay, Duration maxDelay) {
    /** Lasts about six seconds, which outlasts an open circuit breaker or a restart. */
    public static final RetryPolicy DEFAULT = new RetryPolicy(10, Duration.ofMillis(25), Duration.ofSeconds(2));

    public static final RetryPolicy NONE = new RetryPolicy(1, Duration.ZERO, Duration.ZERO);

    /**
     * Checks the values.
     *
     * @throws IllegalArgumentException unless there is an attempt, and the delays are in order and not negative
     */
    public RetryPolicy {
        if (maxAttempts < 1 || firstDelay.isNegative() || maxDelay.compareTo(firstDelay) < 0) {
            throw new IllegalArgumentException(
                    "A retry policy needs one attempt or more, and 0 <= firstDelay <= maxDelay");
        }
    }

    Optional<Duration> pauseAfter(Call call, Failure failure) {
        // After an unanswered attempt, a conflict may be with that very attempt.
        boolean worthRetrying = failure.isOutage() || (failure.code() == WRITE_CONFLICT && call.wentUnanswered());
        // A round without pauses is one try at each server, and the next server has not asked for any.
        Duration asked = maxDelay.isZero() ? Duration.ZERO : failure.retryAfter();
        return worthRetrying && call.attempts() < maxAttempts
                ? Optional.of(Collections.max(List.of(asked, delayAfter(call.attempts()))))
                : Optional.empty();
    }

    Duration delayAfter(int attempt) {
        double millis = Math.min((double) maxDelay.toMillis(), firstDelay.toMillis() * Math.pow(2, attempt - 1));
        return Duration.ofMillis((long) (millis * ThreadLocalRandom.current().nextDouble(0.75, 1)));
    }
}

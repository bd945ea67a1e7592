package io.fencegate.server.resilience;

import io.fencegate.protocol.SetupException;
import java.time.Duration;

/**
 * How much of the server one store or service may tie up.
 *
 * @param timeout for each request to it, and for the wait in the queue
 * @param concurrency calls under way at once
 * @param queue further calls that may wait; the next one is refused at once
 */
public record CallLimits(Duration timeout, int concurrency, int queue) {
    public CallLimits {
        if (timeout.toMillis() < 1 || timeout.toHours() >= 24 || concurrency < 1 || queue < 0) {
            throw new SetupException(
                    "A timeout must be from 1ms to a day, a concurrency 1 or more, and a queue 0 or more.");
        }
    }

    public int threads() {
        return concurrency + queue;
    }
}

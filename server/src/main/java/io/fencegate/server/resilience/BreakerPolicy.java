package io.fencegate.server.resilience;

import io.fencegate.protocol.SetupException;
import java.time.Duration;

/**
 * When a circuit breaker opens, and for how long.
 *
 * @param failurePercent of the last twenty calls, once there have been ten
 */
public record BreakerPolicy(int failurePercent, Duration openFor) {
    public BreakerPolicy {
        if (failurePercent < 1 || failurePercent > 100 || openFor.toMillis() < 1) {
            throw new SetupException(
                    "A breaker's failure rate must be from 1 to 100, and it must stay open for 1ms or more.");
        }
    }
}

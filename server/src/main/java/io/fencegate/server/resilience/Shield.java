package io.fencegate.server.resilience;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fencegate.protocol.ProblemException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;

/**
 * A circuit breaker, a bulkhead and a timer around one store or service.
 *
 * <p>It refuses only before a call starts, and never abandons one: the timeouts are those of the store's own client,
 * where the protocol can tell a failed commit from a failed preparation.
 */
public final class Shield {
    private final String name;
    private final CircuitBreaker breaker;
    private final Compartment calls;
    private final MeterRegistry metrics;
    private final ConcurrentMap<String, Timer> timers = new ConcurrentHashMap<>();

    public Shield(String name, Bounds bounds, BreakerPolicy policy, MeterRegistry metrics) {
        this.name = name;
        this.metrics = metrics;
        this.calls = new Compartment(name, bounds, metrics);
        this.breaker = CircuitBreaker.of(
                name,
                CircuitBreakerConfig.custom()
                        .slidingWindowSize(20)
                        .minimumNumberOfCalls(10)
                        .failureRateThreshold(policy.failurePercent())
                        .slowCallDurationThreshold(Duration.ofDays(365)) // a long upload is no failure
                        .waitDurationInOpenState(policy.openFor())
                        .permittedNumberOfCallsInHalfOpenState(3)
                        .build());
        Gauge.builder("fencegate.breaker.open", () -> isOpen() ? 1 : 0)
                .description("1 while a circuit breaker is open or trying again")
                .tag("name", name)
                .register(metrics);
    }

    public boolean isOpen() {
        return breaker.getState() != CircuitBreaker.State.CLOSED;
    }

    public <T> T call(String operation, Supplier<T> call) {
        admit();
        try {
            calls.enter();
        } catch (ProblemException full) {
            breaker.releasePermission();
            throw full;
        }
        try {
            return measured(operation, call);
        } finally {
            calls.leave();
        }
    }

    /** For a call that lasts as long as its client likes, and has a bulkhead elsewhere. It cannot be a trial call. */
    <T> T transfer(String operation, Runnable trial, Supplier<T> call) {
        if (isOpen()) {
            trial.run();
        }
        return measured(operation, call);
    }

    private void admit() {
        if (!breaker.tryAcquirePermission()) {
            throw UNAVAILABLE.because(
                    "Calls to %s keep failing, so they are paused for a moment. Nothing was written. Try again.", name);
        }
    }

    private <T> T measured(String operation, Supplier<T> call) {
        long start = System.nanoTime();
        ProblemException outage = null;
        try {
            return call.get();
        } catch (ProblemException e) {
            if (!e.isOutage()) {
                throw e;
            }
            outage = e;
            // Without the mark: a lease check that fails inside a write must not count against the file store.
            throw new ProblemException(e.problem());
        } finally {
            long nanos = System.nanoTime() - start;
            if (outage == null) {
                breaker.onSuccess(nanos, NANOSECONDS);
            } else {
                breaker.onError(nanos, NANOSECONDS, outage);
            }
            timer(operation, outage == null ? "ok" : "failed").record(nanos, NANOSECONDS);
        }
    }

    private Timer timer(String operation, String outcome) {
        return timers.computeIfAbsent(
                operation + outcome,
                key -> Timer.builder("fencegate." + name + ".calls")
                        .tags("operation", operation, "outcome", outcome)
                        .serviceLevelObjectives(Metrics.BUCKETS.toArray(Duration[]::new))
                        .register(metrics));
    }
}

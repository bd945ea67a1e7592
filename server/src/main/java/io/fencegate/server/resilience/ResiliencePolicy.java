package io.fencegate.server.resilience;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.TemporaryException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A circuit breaker, a bulkhead and a timer around one store or service.
 *
 * <p>A failed call counts against the breaker only if a ping fails too. So a path that always fails pauses nobody else.
 *
 * <p>It refuses only before a call starts, and never abandons one. The timeouts are those of the store's own client,
 * where the protocol can tell a failed commit from a failed preparation.
 */
public final class ResiliencePolicy {
    private final String name;
    private final CircuitBreaker breaker;
    private final HealthCheck health;
    private final QueuedBulkhead calls;
    private final MeterRegistry metrics;
    private final ConcurrentMap<String, Timer> timers = new ConcurrentHashMap<>();

    private volatile String lastOutage = "";

    public ResiliencePolicy(
            String name, Runnable ping, CallLimits limits, BreakerPolicy breakerPolicy, MeterRegistry metrics) {
        this.health = new HealthCheck(name, ping);
        this.name = name;
        this.metrics = metrics;
        this.calls = new QueuedBulkhead(name, limits, metrics);
        var config = CircuitBreakerConfig.custom()
                .slidingWindowSize(20)
                .minimumNumberOfCalls(10)
                .failureRateThreshold(breakerPolicy.failurePercent())
                .slowCallDurationThreshold(Duration.ofDays(365)) // a long upload is no failure
                .waitDurationInOpenState(breakerPolicy.openFor())
                .permittedNumberOfCallsInHalfOpenState(3);
        this.breaker = CircuitBreaker.of(name, config.build());
        Gauge.builder("fencegate.breaker.open", () -> isOpen() ? 1 : 0)
                .description("1 while a circuit breaker is open or trying again")
                .tag("name", name)
                .register(metrics);
    }

    public HealthCheck health() {
        return health;
    }

    public boolean isOpen() {
        return breaker.getState() != CircuitBreaker.State.CLOSED;
    }

    /** Makes the call, or fails with {@code unavailable} if the breaker is open or the bulkhead is full. */
    public <T> T call(String operation, Supplier<T> call) {
        return begin(operation).last(call);
    }

    Call begin(String operation) {
        admit();
        try {
            calls.enter();
        } catch (ProblemException full) {
            breaker.releasePermission();
            throw full;
        }
        return new Call(operation, calls::leave);
    }

    /** For a call that lasts as long as its client likes, and has a bulkhead elsewhere. It cannot be a trial call. */
    Call beginTransfer(String operation, Runnable trial) {
        if (isOpen()) {
            trial.run();
        }
        return new Call(operation, () -> {});
    }

    private void admit() {
        if (!breaker.tryAcquirePermission()) {
            throw UNAVAILABLE.because(
                    "Calls to %s keep failing, so they are paused for a moment. Nothing was written. Try again. The cause: %s",
                    name, lastOutage);
        }
    }

    /** A call that was let in. It keeps its place over several steps, until one fails or the last has run. */
    final class Call {
        private final String operation;
        private final Runnable leave;
        private final long start = System.nanoTime();

        private Call(String operation, Runnable leave) {
            this.operation = operation;
            this.leave = leave;
        }

        <T> T step(Supplier<T> step) {
            try {
                return step.get();
            } catch (RuntimeException | Error e) {
                end(e instanceof ProblemException problem && !(e instanceof RefusedException) ? problem : null);
                throw e;
            }
        }

        <T> T last(Supplier<T> step) {
            T result = step(step);
            end(null);
            return result;
        }

        private void end(@Nullable ProblemException failure) {
            leave.run();
            long nanos = System.nanoTime() - start;
            if (failure instanceof TemporaryException || failure instanceof CommitUnknownException) {
                countIfOutage(failure, nanos);
            } else {
                breaker.onSuccess(nanos, NANOSECONDS);
            }
            timer(operation, failure == null ? "ok" : "failed").record(nanos, NANOSECONDS);
        }
    }

    private void countIfOutage(ProblemException failure, long nanos) {
        var unused = health.outage().thenAccept(outage -> {
            if (outage.isPresent()) {
                lastOutage = outage.get();
                breaker.onError(nanos, NANOSECONDS, failure);
            } else {
                breaker.onSuccess(nanos, NANOSECONDS);
            }
        });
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

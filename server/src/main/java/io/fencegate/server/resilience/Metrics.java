package io.fencegate.server.resilience;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fencegate.common.MemoryBudget;
import io.fencegate.protocol.ProblemCode;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The server's meters. No label comes from a request's text, so their number is bounded. */
public final class Metrics {
    static final List<Duration> BUCKETS = LongStream.of(1, 5, 25, 100, 500, 2_500, 10_000, 60_000)
            .mapToObj(Duration::ofMillis)
            .toList();

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ConcurrentMap<String, Timer> requests = new ConcurrentHashMap<>();
    private final Timer leaseWaits = Timer.builder("fencegate.lease.wait")
            .description("Time from an acquire to its grant")
            .serviceLevelObjectives(BUCKETS.toArray(Duration[]::new))
            .register(registry);
    private final DistributionSummary batches = DistributionSummary.builder("fencegate.edit.batch.size")
            .description("Edits per commit")
            .serviceLevelObjectives(1, 4, 16, 64, 256)
            .register(registry);

    public Metrics(MemoryBudget memory) {
        Gauge.builder("fencegate.memory.usage", () -> memory.used() / (double) memory.total())
                .description("Share of the memory budget that is reserved")
                .register(registry);
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
        // A counter that first appears at 1 shows no increase, so an alert would miss the first refusal.
        Arrays.stream(ProblemCode.values())
                .forEach(code -> registry.counter("fencegate.refusals", "code", code.code()));
    }

    public MeterRegistry registry() {
        return registry;
    }

    public void refused(ProblemCode code) {
        registry.counter("fencegate.refusals", "code", code.code()).increment();
    }

    /** The route is a method and a path pattern, never a path. */
    public void served(String route, int status, long nanos) {
        requests.computeIfAbsent(
                        route + status,
                        key -> registry.timer("fencegate.requests", "route", route, "status", Integer.toString(status)))
                .record(nanos, NANOSECONDS);
        if (status == 201 && route.equals("POST /v1/leases")) {
            leaseWaits.record(nanos, NANOSECONDS);
        }
    }

    public void editBatch(int size) {
        batches.record(size);
    }

    public void watchWaiters(Supplier<Number> count) {
        Gauge.builder("fencegate.waiters", count)
                .description("Acquires that wait at this instance")
                .register(registry);
    }

    public void watchFile(String name, BooleanSupplier failing) {
        Gauge.builder("fencegate.file.failing", () -> failing.getAsBoolean() ? 1 : 0)
                .description("1 while one of the server's own files cannot be used")
                .tag("name", name)
                .register(registry);
    }

    public String scrape() {
        return registry.scrape();
    }
}

package io.fencegate.server.http;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.protocol.Json;
import io.fencegate.protocol.Query;
import io.fencegate.protocol.Text;
import io.fencegate.protocol.Threads;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code /health/live} and {@code /health/ready}. It needs no key, so it says what is down but not why. */
public final class Health implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Health.class);
    private static final Duration FRESH = Duration.ofMillis(500);
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    record Report(String status, Map<String, String> checks) {}

    private final Map<String, Check> checks = new TreeMap<>();
    private final ExecutorService pings = Executors.newCachedThreadPool(Threads.named("health"));
    private volatile boolean stopping;

    public void watch(String name, Runnable ping) {
        checks.put(name, new Check(name, ping));
    }

    public void stopping() {
        stopping = true;
    }

    public void addTo(RoutesConfig routes) {
        routes.get("/health/live", context -> send(context, true, new Report("live", Map.of())));
        routes.get("/health/ready", this::ready);
        routes.head("/health/ready", this::ready);
    }

    private void ready(Context context) {
        String only = new Query(context.queryString(), "check").text("check");
        if (!only.isEmpty() && !checks.containsKey(only)) {
            throw BAD_REQUEST.because("check must be one of %s.", checks.keySet());
        }
        Map<String, CompletableFuture<String>> states = new TreeMap<>();
        checks.forEach((name, check) -> {
            if (only.isEmpty() || only.equals(name)) {
                states.put(name, check.state());
            }
        });
        context.future(() -> CompletableFuture.allOf(states.values().toArray(CompletableFuture[]::new))
                .thenRun(() -> {
                    Map<String, String> found = new TreeMap<>();
                    states.forEach((name, state) -> found.put(name, state.join()));
                    String status = stopping ? "stopping" : found.containsValue("down") ? "down" : "ready";
                    send(context, status.equals("ready"), new Report(status, found));
                }));
    }

    private static void send(Context context, boolean healthy, Report report) {
        context.status(healthy ? 200 : 503).contentType("application/json").result(Json.bytes(report));
    }

    @Override
    public void close() {
        pings.shutdownNow();
    }

    /** Has at most one ping under way, however often it is asked and however long the store hangs. */
    private final class Check {
        private final String name;
        private final Runnable ping;
        private CompletableFuture<?> running = CompletableFuture.completedFuture(true);
        private CompletableFuture<String> state = CompletableFuture.completedFuture("up");
        private long started = System.nanoTime() - FRESH.toNanos();

        Check(String name, Runnable ping) {
            this.name = name;
            this.ping = ping;
        }

        synchronized CompletableFuture<String> state() {
            if (running.isDone() && System.nanoTime() - started >= FRESH.toNanos()) {
                boolean wasUp = state.getNow("up").equals("up");
                started = System.nanoTime();
                running = CompletableFuture.runAsync(ping, pings);
                state = running.handle((done, failure) -> {
                            if (failure != null && wasUp) {
                                LOG.warn("Not ready: {} is down: {}", name, Text.rootMessage(failure));
                            }
                            return failure == null ? "up" : "down";
                        })
                        .completeOnTimeout("down", PATIENCE.toMillis(), MILLISECONDS);
            }
            return state;
        }
    }
}

package io.fencegate.server.http;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;

import io.fencegate.common.Query;
import io.fencegate.protocol.internal.Json;
import io.fencegate.server.resilience.HealthCheck;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** {@code /health/live} and {@code /health/ready}. It needs no key, so it says what is down but not why. */
public final class Health {

    record Report(String status, Map<String, String> checks) {}

    private final Map<String, HealthCheck> checks = new TreeMap<>();

    private volatile boolean stopping;

    public void watch(String name, HealthCheck check) {
        checks.put(name, check);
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
                states.put(name, check.outage().thenApply(outage -> outage.isEmpty() ? "up" : "down"));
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
}

package io.fencegate.it.chaos;

import io.fencegate.internal.Threads;
import io.fencegate.testing.Api;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Rewrites a table under a folder lease: it lists, writes new parts, switches the manifest, and deletes the old parts. It
 * logs {@code listed} and {@code compacted}, and {@code broken} for what it finds wrong while its lease is live.
 */
record Compactor(Api locks, Api gateway, Consumer<String> log) {
    static final String TABLE = "table/";
    private static final String MANIFEST = TABLE + "manifest";

    /** Gives up at the first request that fails. */
    void compact() {
        Api.Answer lease = locks.acquire(TABLE, 1000, 5000);
        if (lease.status() != 201) {
            throw new IllegalStateException(lease.outcome());
        }
        String token = lease.json().get("token").asText();
        try {
            List<String> old = inspect(token);
            List<String> parts = Stream.of("a", "b")
                    .map(part -> TABLE + Api.number(token) + part)
                    .toList();
            for (String part : parts) {
                succeed(token, gateway.put(part, token, part));
            }
            succeed(token, gateway.put(MANIFEST, token, String.join("\n", parts)));
            old.stream()
                    .filter(path -> !path.equals(MANIFEST))
                    .forEach(part -> succeed(token, gateway.delete(part, token)));
            log.accept("compacted");
        } finally {
            locks.release(token);
        }
    }

    private List<String> inspect(String token) {
        Api.Answer first = list(token);
        log.accept("listed");
        Threads.sleep(Duration.ofMillis(200));
        String second = list(token).text();
        if (!second.equals(first.text())) {
            log.accept("broken: the listing changed from " + first.text() + " to " + second);
        }
        List<String> paths = first.json().findValuesAsText("path");
        if (paths.contains(MANIFEST)) {
            succeed(token, gateway.read(MANIFEST, token))
                    .text()
                    .lines()
                    .filter(part -> !paths.contains(part))
                    .forEach(part -> log.accept("broken: the manifest names the missing " + part));
        }
        return paths;
    }

    private Api.Answer list(String token) {
        return succeed(token, gateway.get("/v1/files?prefix=" + TABLE, Api.TOKEN, token));
    }

    /** The renewal shows that the lease was live throughout the request. */
    private Api.Answer succeed(String token, Api.Answer answer) {
        if (answer.status() >= 300
                || locks.post("/v1/leases/renew", "", Api.TOKEN, token).status() != 200) {
            throw new IllegalStateException(answer.outcome());
        }
        return answer;
    }
}

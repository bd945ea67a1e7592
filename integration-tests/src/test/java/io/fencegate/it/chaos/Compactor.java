package io.fencegate.it.chaos;

import io.fencegate.internal.Threads;
import io.fencegate.testing.Api;
import io.fencegate.testing.Door;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Rewrites a table under a folder lease: it lists, writes new parts, switches the manifest, and deletes the old parts. It
 * logs {@code listed} and {@code compacted}, and {@code broken} for what it finds wrong while its lease is live.
 */
record Compactor(Api locks, Api gateway, Door door, Consumer<String> log) {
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
            Door.Holder files = door.open(gateway, token);
            List<String> old = inspect(token, files);
            List<String> parts = Stream.of("a", "b")
                    .map(part -> TABLE + Api.number(token) + part)
                    .toList();
            for (String part : parts) {
                succeed(token, files.send("PUT", part, part));
            }
            succeed(token, files.send("PUT", MANIFEST, String.join("\n", parts)));
            old.stream()
                    .filter(path -> !path.equals(MANIFEST))
                    .forEach(part -> succeed(token, files.send("DELETE", part, "")));
            log.accept("compacted");
        } finally {
            locks.release(token);
        }
    }

    private List<String> inspect(String token, Door.Holder files) {
        Api.Answer first = succeed(token, files.list(TABLE));
        log.accept("listed");
        Threads.sleep(Duration.ofMillis(200));
        String second = succeed(token, files.list(TABLE)).text();
        if (!second.equals(first.text())) {
            log.accept("broken: the listing changed from " + first.text() + " to " + second);
        }
        List<String> paths = files.pathsIn(first);
        if (paths.contains(MANIFEST)) {
            succeed(token, files.send("GET", MANIFEST, ""))
                    .text()
                    .lines()
                    .filter(part -> !paths.contains(part))
                    .forEach(part -> log.accept("broken: the manifest names the missing " + part));
        }
        return paths;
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

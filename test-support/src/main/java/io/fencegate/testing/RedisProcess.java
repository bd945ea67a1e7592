package io.fencegate.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import redis.clients.jedis.Jedis;

/** A native redis-server, or a Sentinel, that a test can kill and restart on the same port. It saves only on SAVE. */
public final class RedisProcess implements AutoCloseable {
    private final int port;
    private final Path folder = Scratch.folder();
    private final List<String> command = new ArrayList<>(List.of("redis-server", "redis.conf"));
    private Child child;

    private RedisProcess(int port, boolean sentinel, String... settings) {
        this.port = port;
        String common =
                "bind 127.0.0.1\nport " + port + "\n" + (sentinel ? "" : "save \"\"\nrepl-diskless-sync-delay 0\n");
        Scratch.unchecked(
                () -> Files.writeString(folder.resolve("redis.conf"), common + String.join("\n", settings) + "\n"));
        if (sentinel) {
            command.add("--sentinel");
        }
        child = launch();
    }

    /** Each setting is a line of redis.conf. */
    public static RedisProcess start(String... settings) {
        return new RedisProcess(Scratch.port(), false, settings);
    }

    public static RedisProcess sentinel(String... settings) {
        return new RedisProcess(Scratch.port(), true, settings);
    }

    private Child launch() {
        Child started = new Child(command, Map.of(), folder);
        started.awaitOutput("Ready to accept connections|Sentinel ID is");
        return started;
    }

    /** {@code kill -9} and a new start: empty, or from the last SAVE. */
    public void restart() {
        child.close();
        child = launch();
    }

    public Child process() {
        return child;
    }

    public int port() {
        return port;
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public String url() {
        return "redis://" + address();
    }

    public <T> T ask(Function<Jedis, T> question) {
        try (Jedis jedis = new Jedis("127.0.0.1", port, 30_000)) {
            return question.apply(jedis);
        }
    }

    @Override
    public void close() {
        child.close();
    }
}

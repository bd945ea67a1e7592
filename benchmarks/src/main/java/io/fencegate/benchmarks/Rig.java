package io.fencegate.benchmarks;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.fencegate.client.Fencegate;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Program;
import io.fencegate.testing.RedisProcess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** A Fencegate process with a 256 MiB heap, and the Redis that it and its peers share. Redis saves nothing to disk. */
final class Rig implements AutoCloseable {
    final RedisProcess redis = RedisProcess.start();
    final Program server;
    final Fencegate fencegate;
    final RedissonClient redisson;

    Rig(DirectStore store) {
        this(store.options());
    }

    Rig(List<String> storage) {
        server = start(Map.of(), "serve", storage, "--locks", redis.url());
        fencegate = Fencegate.connect(server.uri());
        Config config = new Config();
        config.useSingleServer().setAddress(redis.url());
        redisson = Redisson.create(config);
    }

    static Program start(Map<String, String> environment, Object... arguments) {
        Map<String, String> all = new HashMap<>(environment);
        all.put("JAVA_OPTS", "-Xmx256m " + System.getProperty("serverOptions", ""));
        return new Program(all, arguments).ready();
    }

    @Override
    public void close() {
        redisson.shutdown(0, 1, SECONDS);
        fencegate.close();
        server.close();
        redis.close();
    }
}

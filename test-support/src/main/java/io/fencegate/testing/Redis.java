package io.fencegate.testing;

import java.net.URI;
import org.testcontainers.containers.GenericContainer;
import redis.clients.jedis.Jedis;

/** A Redis that tests of one JVM share, each in a namespace of its own. See {@link RedisProcess} for one to break. */
public final class Redis {
    private static final class Shared {
        static final String ADDRESS = Containers.AVAILABLE
                ? Containers.start(new GenericContainer<>("redis:8-alpine"), 6379)
                : RedisProcess.start().address();
    }

    private Redis() {}

    public static String url() {
        return "redis://" + Shared.ADDRESS;
    }

    public static Jedis client() {
        return new Jedis(URI.create(url()));
    }
}

package io.fencegate.locks.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.locks.store.LeaseStore;
import io.fencegate.testing.Redis;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import redis.clients.jedis.Jedis;

/** The real script on a real Redis, with TIME replaced by a key that the test sets. */
public final class RedisWithClock {
    private RedisWithClock() {}

    public static void set(String namespace, Instant now) {
        try (Jedis jedis = Redis.client()) {
            jedis.hset("clock:" + namespace, Map.of("s", "" + now.getEpochSecond(), "us", "" + now.getNano() / 1000));
        }
    }

    public static LeaseStore open(String namespace) {
        return RedisLeaseStore.open(RedisUrl.parse(Redis.url()), namespace, Duration.ofSeconds(10), script -> {
            assertThat(script).containsOnlyOnce("redis.call('TIME')");
            return script.replace("redis.call('TIME')", "redis.call('HMGET', 'clock:" + namespace + "', 's', 'us')");
        });
    }
}

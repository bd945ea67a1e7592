package io.fencegate.locks.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.internal.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPubSub;
import redis.clients.jedis.exceptions.JedisException;

/** The subscription on which Redis names the waiters whose turn has come. */
final class WakeChannel implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WakeChannel.class);

    private record Subscription(Jedis jedis, PrimaryConnections.Node node) {}

    private final PrimaryConnections primary;
    private final String channel;
    private final ScheduledExecutorService thread = Threads.scheduler("redis-wake", 1);
    private final CountDownLatch firstAttempt = new CountDownLatch(1);
    private volatile @Nullable Subscription subscription;

    WakeChannel(PrimaryConnections primary, String channel) {
        this.primary = primary;
        this.channel = channel;
    }

    /** Subscribes, and subscribes again whenever the connection is lost. */
    void start(Consumer<String> listener, Duration timeout) {
        var unused = thread.scheduleWithFixedDelay(() -> listen(listener), 0, 500, MILLISECONDS);
        try {
            firstAttempt.await(timeout.toMillis(), MILLISECONDS);
        } catch (InterruptedException e) {
            throw Threads.interrupted(e);
        }
    }

    private void listen(Consumer<String> listener) {
        PrimaryConnections.Node node = primary.node();
        try (Jedis jedis = primary.dedicated()) {
            subscription = new Subscription(jedis, node);
            if (thread.isShutdown()) {
                return;
            }
            jedis.subscribe(
                    new JedisPubSub() {
                        @Override
                        public void onSubscribe(String name, int count) {
                            firstAttempt.countDown();
                        }

                        @Override
                        public void onMessage(String name, String waiterId) {
                            listener.accept(waiterId);
                        }
                    },
                    channel);
        } catch (JedisException e) {
            if (firstAttempt.getCount() > 0) {
                LOG.warn(
                        "Cannot subscribe to {}, so waiters will wake up to a second late: {}",
                        channel,
                        e.getMessage());
            }
            firstAttempt.countDown();
        }
    }

    /** A primary that was cut off never closes the connection, so it is closed from this side. */
    void followPrimary() {
        Subscription current = subscription;
        if (current != null && (thread.isShutdown() || !current.node().equals(primary.node()))) {
            try {
                current.jedis().getConnection().forceDisconnect();
            } catch (IOException e) {
                LOG.debug("The subscription was closed already", e);
            }
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
        followPrimary();
    }
}

package io.fencegate.locks.redis;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.internal.Threads;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Replies;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** Runs each command as one call of {@code leases.lua} on the namespace's primary. */
public final class RedisLeaseStore implements LeaseStore {
    private static final Logger LOG = LoggerFactory.getLogger(RedisLeaseStore.class);
    private static final List<String> KEYS = List.of(
            "meta",
            "leases",
            "numbers",
            "held",
            "waiters",
            "queue",
            "deadlines",
            "due",
            "events",
            "intents",
            "granted",
            "incidents",
            "minutes");
    private static final Duration REFRESH = Duration.ofMillis(500);

    private final PrimaryConnections primary;
    private final Duration timeout;
    private final String script;
    private final String sha;
    private final List<String> keys;
    private final String channel;
    private final WakeChannel wakeChannel;
    private final ScheduledExecutorService refresher = Threads.scheduler("redis-topology", 1);

    private RedisLeaseStore(PrimaryConnections primary, String keyPrefix, Duration timeout, String script) {
        this.primary = primary;
        this.timeout = timeout;
        this.script = script;
        this.keys = KEYS.stream().map(key -> keyPrefix + key).toList();
        this.channel = keyPrefix + "wake";
        this.wakeChannel = new WakeChannel(primary, channel);
        try (Jedis jedis = primary.borrow()) {
            this.sha = jedis.scriptLoad(script);
        }
    }

    /** Connects, or throws a {@link SetupException} if Redis cannot be reached or could evict a lease. */
    public static LeaseStore open(RedisUrl url, String namespace, Duration timeout) {
        return open(url, namespace, timeout, UnaryOperator.identity());
    }

    static LeaseStore open(RedisUrl url, String namespace, Duration timeout, UnaryOperator<String> scriptEdit) {
        // The braces put all the keys of a namespace into one Cluster slot.
        String keyPrefix = "fencegate:{" + namespace + "}:";
        PrimaryConnections primary = null;
        try (InputStream lua = requireNonNull(RedisLeaseStore.class.getResourceAsStream("leases.lua"))) {
            primary = new PrimaryConnections(new PrimaryDiscovery(url, keyPrefix, timeout), timeout);
            primary.requireSafeEviction();
            primary.checkForWait();
            primary.refresh();
            var store = new RedisLeaseStore(
                    primary, keyPrefix, timeout, scriptEdit.apply(new String(lua.readAllBytes(), UTF_8)));
            store.execute(new Command.Sweep());
            var unused = store.refresher.scheduleWithFixedDelay(
                    store::refresh, REFRESH.toMillis(), REFRESH.toMillis(), MILLISECONDS);
            return store;
        } catch (IOException | RuntimeException e) {
            if (primary != null) {
                primary.close();
            }
            throw e instanceof SetupException setup ? setup : new SetupException("Cannot use " + url, reason(e));
        }
    }

    /** Jedis says only "Failed to connect", and hides why among the suppressed exceptions. */
    private static Throwable reason(Throwable failure) {
        return failure.getSuppressed().length > 0 ? failure.getSuppressed()[0] : failure;
    }

    private void refresh() {
        try {
            primary.refresh();
        } catch (JedisException e) {
            LOG.debug("Cannot reach the Redis primary", e);
        }
        wakeChannel.followPrimary();
    }

    @Override
    public <R> R execute(Command<R> command) {
        try {
            try {
                return run(command);
            } catch (JedisConnectionException e) {
                if (e.getCause() instanceof SocketTimeoutException) {
                    throw e;
                }
                primary.dropIdleConnections();
                R reply = run(command);
                if ((command instanceof Command.Release || command instanceof Command.Revoke) && reply.equals(false)) {
                    // It may be the first attempt that ended the lease.
                    throw e;
                }
                return reply;
            }
        } catch (JedisException e) {
            String reason = Text.rootMessage(reason(e));
            if (reason.startsWith("READONLY")) {
                primary.markDemoted();
            }
            throw RedisErrors.of(reason).causedBy(e);
        }
    }

    private <R> R run(Command<R> command) {
        List<String> arguments = arguments(command);
        long deadline = System.nanoTime() + timeout.toNanos();
        try (Jedis jedis = primary.borrow()) {
            Object json;
            while ((json = evaluate(jedis, arguments)) == null) {
                if (System.nanoTime() - deadline > 0) {
                    throw UNAVAILABLE.because("Redis is still clearing expired leases. Try again.");
                }
            }
            R reply = Json.read(((String) json).getBytes(UTF_8), command.replyType());
            if (primary.hasReplicaToWaitFor()
                    && mustSurviveFailover(command, reply)
                    && jedis.waitReplicas(1, Math.max(1, timeout.toMillis() / 2)) < 1) {
                if (reply instanceof Replies.Acquisition granted && granted.lease() != null) {
                    // Nobody is told of this lease, so it must not block its names.
                    evaluate(jedis, arguments(new Command.Revoke(granted.lease().number())));
                }
                throw UNAVAILABLE.because("No Redis replica confirmed the change in time. Try again.");
            }
            return reply;
        }
    }

    private List<String> arguments(Command<?> command) {
        return List.of(command.type().externalName(), Json.text(command), channel);
    }

    private @Nullable Object evaluate(Jedis jedis, List<String> arguments) {
        try {
            return jedis.evalsha(sha, keys, arguments);
        } catch (JedisNoScriptException lostInFailover) {
            return jedis.eval(script, keys, arguments);
        }
    }

    /** Losing any other change only keeps a name blocked until its lease runs out, or costs a waiter its place or a gateway a needless raise. */
    private static boolean mustSurviveFailover(Command<?> command, Object reply) {
        return switch (command.type()) {
            case ACQUIRE -> ((Replies.Acquisition) reply).lease() != null;
            case RELEASE -> ((Command.Release) command).keepForMs() > 0;
            case RECORD_INTENT -> ((Replies.Recorded) reply).recorded();
            case RENEW, REVOKE, FLOOR -> true;
            case KEEP_ALIVE,
                    LEAVE,
                    CHECK,
                    FIND,
                    NOTE_REFUSAL,
                    SWEEP,
                    LIST_LEASES,
                    LIST_WAITERS,
                    HISTORY,
                    LIST_KEYS,
                    LIST_OLDEST,
                    TOTALS,
                    CLEAR_INTENTS,
                    LIST_INTENTS -> false;
        };
    }

    @Override
    public void onWake(Consumer<String> listener) {
        wakeChannel.start(listener, timeout);
    }

    @Override
    public void close() {
        refresher.shutdownNow();
        wakeChannel.close();
        primary.close();
    }
}

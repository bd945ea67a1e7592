package io.fencegate.locks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.internal.Batcher;
import io.fencegate.internal.Threads;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.CommandType;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Result;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.Text;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.exceptions.JedisException;

/** Runs the commands on the namespace's primary. Those that wait at the same moment share one call of {@code leases.lua}. */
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

    /** Only these share a call. The others can be long, or have long replies. */
    private static final Set<CommandType> SHORT = EnumSet.of(
            CommandType.ACQUIRE, CommandType.RENEW, CommandType.RELEASE, CommandType.CHECK, CommandType.RECORD_INTENT);

    private static final int COMMANDS_PER_CALL = 64;
    private static final Duration LONGEST_HOLD = Duration.ofMillis(2);

    private final PrimaryConnections primary;
    private final Duration timeout;
    private final LeaseScript script;
    private final Batcher<Command<?>, Result> waitingForNothing;
    private final Batcher<Command<?>, Result> waitingForReplica;
    private final WakeChannel wakeChannel;
    private final ScheduledExecutorService refresher = Threads.scheduler("redis-topology", 1);

    private RedisLeaseStore(PrimaryConnections primary, String keyPrefix, Duration timeout, String text) {
        this.primary = primary;
        this.timeout = timeout;
        String channel = keyPrefix + "wake";
        this.script = new LeaseScript(
                primary,
                timeout,
                text,
                KEYS.stream().map(key -> keyPrefix + key).toList(),
                channel);
        this.waitingForNothing = new Batcher<>(COMMANDS_PER_CALL, LONGEST_HOLD, script::run);
        this.waitingForReplica = new Batcher<>(COMMANDS_PER_CALL, LONGEST_HOLD, script::run);
        this.wakeChannel = new WakeChannel(primary, channel);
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
    public List<Result> executeAll(List<Command<?>> commands) {
        try {
            if (!commands.stream().allMatch(command -> SHORT.contains(command.type()))) {
                return script.run(commands);
            }
            boolean mayWait = primary.hasReplicaToWaitFor() && commands.stream().anyMatch(LeaseScript::mayNeedReplica);
            return (mayWait ? waitingForReplica : waitingForNothing).send(commands);
        } catch (InterruptedException e) {
            throw Threads.interrupted(e);
        } catch (JedisException e) {
            String reason = Text.rootMessage(reason(e));
            if (reason.startsWith("READONLY")) {
                primary.markDemoted();
            }
            throw RedisErrors.of(reason).causedBy(e);
        }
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

package io.fencegate.locks.redis;

import io.fencegate.protocol.SetupException;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.ConnectionFactory;
import redis.clients.jedis.ConnectionPool;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Connections to the current primary. Jedis's own Sentinel and Cluster clients choose a connection for each command,
 * but WAIT must follow a write on the same one.
 */
final class Primary implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Primary.class);
    private static final int CONNECTIONS = 64;
    private static final Pattern EVICTS_ANY_KEY = Pattern.compile("maxmemory_policy:(allkeys-\\S+)");

    private record Node(HostAndPort address, ConnectionPool pool) {}

    private final Dialer dialer;
    private final Duration timeout;
    private volatile Node node;
    private volatile boolean hasReplicas;

    Primary(Dialer dialer, Duration timeout) {
        this.dialer = dialer;
        this.timeout = timeout;
        this.node = connect(dialer.primary());
    }

    private Node connect(HostAndPort address) {
        ConnectionPoolConfig pool = new ConnectionPoolConfig();
        pool.setMaxTotal(CONNECTIONS);
        pool.setMaxIdle(CONNECTIONS);
        pool.setMaxWait(timeout);
        pool.setJmxEnabled(false);
        return new Node(
                address, new ConnectionPool(new ConnectionFactory(dialer.socketsTo(address), dialer.config()), pool));
    }

    /** Closing the result gives the connection back. */
    Jedis borrow() {
        return new Jedis(node.pool().getResource());
    }

    Jedis dedicated() {
        return new Jedis(dialer.socketsTo(node.address()), dialer.config());
    }

    HostAndPort address() {
        return node.address();
    }

    boolean hasReplicas() {
        return hasReplicas;
    }

    /** After Redis restarts, every idle connection is dead. */
    void dropIdleConnections() {
        node.pool().clear();
    }

    /** Follows a failover, and finds out whether there are replicas to wait for. Called from one thread at a time. */
    void refresh() {
        HostAndPort address = dialer.primary();
        Node old = node;
        if (!address.equals(old.address())) {
            LOG.info("The Redis primary is now {}", address);
            node = connect(address);
            old.pool().close();
        }
        info("replication").ifPresent(info -> hasReplicas = info.contains("state=online"));
    }

    /** INFO tells the policy where CONFIG is hidden, as on managed services. */
    void requireSafeEviction() {
        Optional<String> info = info("memory");
        if (info.isEmpty()) {
            LOG.warn("Redis denies INFO, so its eviction policy is not checked and its replicas are not waited for");
        }
        Matcher policy = EVICTS_ANY_KEY.matcher(info.orElse(""));
        if (policy.find()) {
            throw new SetupException("Redis has maxmemory-policy " + policy.group(1)
                    + ", which can drop live leases. Set it to noeviction.");
        }
    }

    private Optional<String> info(String section) {
        try (Jedis jedis = borrow()) {
            return Optional.of(jedis.info(section));
        } catch (JedisDataException e) {
            if (String.valueOf(e.getMessage()).matches("(NOPERM|ERR unknown command).*")) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public void close() {
        node.pool().close();
    }
}

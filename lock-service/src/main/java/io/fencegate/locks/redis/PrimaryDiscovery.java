package io.fencegate.locks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.internal.Tls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Finds the one Redis node that is the primary for a namespace. */
final class PrimaryDiscovery {
    private final RedisUrl url;
    private final int slot;
    private final @Nullable SSLSocketFactory tls;
    private final JedisClientConfig dataConfig;
    private final JedisClientConfig seedConfig;

    /** The seed that last answered comes first, so that a dead one costs one timeout and not one each time. */
    private final List<HostAndPort> seeds;

    PrimaryDiscovery(RedisUrl url, String key, Duration timeout) {
        this.url = url;
        Path ca = url.caFile();
        this.tls = !url.tls()
                ? null
                : ca == null
                        ? (SSLSocketFactory) SSLSocketFactory.getDefault()
                        : Tls.trusting(ca).getSocketFactory();
        this.slot = JedisClusterCRC16.getSlot(key);
        this.dataConfig = config(url.login(), url.database(), timeout);
        this.seedConfig =
                url.topology() == RedisUrl.Topology.SENTINEL ? config(url.sentinelLogin(), 0, timeout) : dataConfig;
        this.seeds = new ArrayList<>(url.hosts());
    }

    private static JedisClientConfig config(RedisUrl.Login login, int database, Duration timeout) {
        return DefaultJedisClientConfig.builder()
                .resp2()
                .timeoutMillis(Math.toIntExact(timeout.toMillis()))
                .user(login.user())
                .password(login.password())
                .database(database)
                .build();
    }

    RedisSockets socketsTo(HostAndPort node) {
        return new RedisSockets(node, url.hosts(), tls, dataConfig.getSocketTimeoutMillis());
    }

    JedisClientConfig config() {
        return dataConfig;
    }

    synchronized HostAndPort primary() {
        if (url.topology() == RedisUrl.Topology.STANDALONE) {
            return seeds.get(0);
        }
        for (int tried = 1; ; tried++) {
            HostAndPort seed = seeds.get(0);
            try (Jedis jedis = new Jedis(socketsTo(seed), seedConfig)) {
                return url.topology() == RedisUrl.Topology.SENTINEL ? askSentinel(jedis) : askCluster(jedis, seed);
            } catch (JedisException e) {
                Collections.rotate(seeds, -1);
                if (tried >= seeds.size()) {
                    throw e;
                }
            }
        }
    }

    private HostAndPort askSentinel(Jedis sentinel) {
        List<String> address = sentinel.sentinelGetMasterAddrByName(url.master());
        if (address == null || address.size() != 2) {
            throw new JedisConnectionException("the sentinels know no master named " + url.master());
        }
        return new HostAndPort(address.get(0), Integer.parseInt(address.get(1)));
    }

    /** CLUSTER SLOTS gives rows of first slot, last slot, the primary and its replicas. */
    @SuppressWarnings("deprecation") // CLUSTER SHARDS, the replacement, needs Redis 7
    private HostAndPort askCluster(Jedis node, HostAndPort asked) {
        HostAndPort primary = null;
        for (Object row : node.clusterSlots()) {
            List<?> range = (List<?>) row;
            for (Object member : range.subList(2, range.size())) {
                List<?> fields = (List<?>) member;
                String host = fields.get(0) instanceof byte[] name && name.length > 0
                        ? new String(name, UTF_8)
                        : asked.getHost();
                HostAndPort address = new HostAndPort(host, ((Long) fields.get(1)).intValue());
                if (primary == null && (Long) range.get(0) <= slot && slot <= (Long) range.get(1)) {
                    primary = address;
                }
                if (!seeds.contains(address) && seeds.size() < url.hosts().size() + 16) {
                    seeds.add(address);
                }
            }
        }
        if (primary == null) {
            throw new JedisConnectionException("no node of the cluster serves slot " + slot);
        }
        return primary;
    }
}

package io.fencegate.it.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.server.FencegateServer;
import io.fencegate.server.Settings;
import io.fencegate.server.resilience.CallLimits;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.RedisProcess;
import io.fencegate.testing.Scratch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** The Redis primary is killed under load. Two instances share it, and nobody restarts them. */
@Tag("slow")
class RedisFailoverTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final List<RedisProcess> processes = new ArrayList<>();

    @AfterEach
    void stopRedis() {
        processes.forEach(RedisProcess::close);
    }

    private RedisProcess started(RedisProcess process) {
        processes.add(process);
        return process;
    }

    private static void awaitReplica(RedisProcess primary) {
        await().atMost(PATIENCE)
                .until(() -> primary.ask(jedis -> jedis.info("replication")).contains("state=online"));
    }

    @Test
    void serviceResumesAfterASentinelFailover() {
        RedisProcess primary = started(RedisProcess.start());
        RedisProcess replica = started(RedisProcess.start("replicaof 127.0.0.1 " + primary.port()));
        awaitReplica(primary);
        List<RedisProcess> sentinels = Stream.generate(() -> started(RedisProcess.sentinel(
                        "sentinel monitor main 127.0.0.1 " + primary.port() + " 2",
                        "sentinel down-after-milliseconds main 3000",
                        "sentinel failover-timeout main 2000")))
                .limit(3)
                .toList();
        sentinels.forEach(sentinel -> await().atMost(PATIENCE)
                .until(() -> sentinel.ask(jedis -> jedis.info("sentinel")).contains("slaves=1,sentinels=3")));

        failOverUnderLoad("redis-sentinel://" + addresses(sentinels) + "/main", primary, replica);
    }

    @Test
    void serviceResumesAfterAClusterFailover() {
        List<RedisProcess> nodes = Stream.generate(
                        () -> started(RedisProcess.start("cluster-enabled yes", "cluster-node-timeout 3000")))
                .limit(4)
                .toList();
        for (int i = 0; i < 3; i++) {
            int[] slots = {i * 16_384 / 3, (i + 1) * 16_384 / 3 - 1};
            nodes.get(i)
                    .ask(jedis -> jedis.clusterAddSlotsRange(slots)
                            + jedis.clusterMeet("127.0.0.1", nodes.get(3).port()));
        }
        nodes.forEach(node -> await().atMost(PATIENCE)
                .until(() -> node.ask(Jedis::clusterInfo).matches("(?s).*state:ok.*known_nodes:4.*")));
        RedisProcess owner =
                nodes.get((int) (nodes.get(0).ask(jedis -> jedis.clusterKeySlot("{default}")) * 3 / 16_384));
        RedisProcess replica = nodes.get(3);
        replica.ask(jedis -> jedis.clusterReplicate(owner.ask(Jedis::clusterMyId)));
        awaitReplica(owner);
        nodes.forEach(node -> await().atMost(PATIENCE)
                .until(() -> node.ask(Jedis::clusterNodes).contains("slave")));

        // The only address given is that of the node that dies.
        failOverUnderLoad("redis-cluster://" + owner.address(), owner, replica);
    }

    private static String addresses(List<RedisProcess> processes) {
        return processes.stream().map(RedisProcess::address).collect(Collectors.joining(","));
    }

    private static void failOverUnderLoad(String url, RedisProcess primary, RedisProcess replica) {
        DirectStore store = DirectStore.Kind.LOCAL.fresh();
        Queue<String> log = new ConcurrentLinkedQueue<>();
        LongSupplier acknowledged = () ->
                log.stream().filter(line -> line.startsWith("acknowledged")).count();
        AtomicBoolean running = new AtomicBoolean(true);
        try (FencegateServer both = FencegateServer.start(new Settings()
                        .listen("127.0.0.1:0")
                        .lockLimits(new CallLimits(Duration.ofSeconds(10), 64, 256))
                        .locks(url)
                        .storage(store.location()));
                FencegateServer locksOnly = FencegateServer.start(new Settings()
                        .listen("127.0.0.1:0")
                        .lockLimits(new CallLimits(Duration.ofSeconds(10), 64, 256))
                        .locks(url))) {
            Api api = new Api(both.uri());
            List<Thread> load = new Workload(List.of(api, new Api(locksOnly.uri())), List.of(api), null, log::add)
                    .start("load", running::get);
            try {
                await().atMost(PATIENCE).until(() -> acknowledged.getAsLong() > 50);
                String survivor = api.lock("survivor");

                primary.close();
                await().atMost(PATIENCE)
                        .until(() ->
                                replica.ask(jedis -> jedis.info("replication")).contains("role:master"));
                long before = acknowledged.getAsLong();
                await().atMost(PATIENCE)
                        .until(() -> acknowledged.getAsLong() > before + 50
                                && api.get("/health/ready").status() == 200);

                api.release(survivor).expect(204);
                assertThat(Api.number(api.lock("survivor", 100))).isGreaterThan(Api.number(survivor));
            } finally {
                running.set(false);
                load.forEach(thread -> Scratch.unchecked(() -> {
                    thread.join();
                    return thread;
                }));
            }
            Verdict.of(String.join("\n", log) + "\n", file -> store.text(file).orElse(""))
                    .assertSafe(100);
            await().untilAsserted(() -> assertThat(replica.<Set<String>>ask(jedis -> jedis.keys("*")))
                    .isSubsetOf(
                            "fencegate:{default}:meta",
                            "fencegate:{default}:events",
                            "fencegate:{default}:incidents",
                            "fencegate:{default}:minutes"));
        }
    }
}

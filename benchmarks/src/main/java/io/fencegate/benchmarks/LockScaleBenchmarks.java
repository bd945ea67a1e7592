package io.fencegate.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.awaitility.Awaitility.await;

import io.fencegate.common.MemoryBudget;
import io.fencegate.locks.redis.RedisLeaseStore;
import io.fencegate.locks.redis.RedisUrl;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.table.LocalLeaseStore;
import io.fencegate.protocol.LeaseMode;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.testing.Api;
import io.fencegate.testing.Child;
import io.fencegate.testing.Program;
import io.fencegate.testing.RawHttp;
import io.fencegate.testing.Redis;
import io.fencegate.testing.RedisProcess;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The lock service at its stated sizes. */
record LockScaleBenchmarks(Report report) {
    private static final int WAITERS = 10_000;
    private static final int LIVE = 100_000;
    private static final int NAMES = 1_000_000;

    void waiters() throws IOException {
        for (String terms : List.of("\"mode\":\"exclusive\"", "\"mode\":\"shared\"", "\"permits\":10")) {
            waiters(terms);
        }
    }

    private void waiters(String terms) throws IOException {
        String body = "{\"names\":[\"wanted\"],\"waitMs\":600000," + terms + "}";
        List<RawHttp> waiters = new ArrayList<>();
        try (Program server =
                Rig.start(Map.of(), "lock-service", "--locks", Redis.url(), "--namespace", Scratch.unique("waiters"))) {
            Api api = server.api();
            String token = api.lock("wanted", 600_000);
            for (int i = 0; i < WAITERS; i++) {
                waiters.add(new RawHttp(server.uri())
                        .head("POST", "/v1/leases", "Content-Length: " + body.length())
                        .send(body));
            }
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> api.get("/metrics").text().contains("fencegate_waiters " + WAITERS));
            String oneMore = api.acquire("wanted", 1000, 1000).outcome();
            String pid = Long.toString(server.process().handle().pid());
            String jcmd =
                    Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
            long heap = Long.parseLong(Child.start(jcmd, pid, "GC.class_histogram")
                    .succeed()
                    .replaceAll("(?s).*Total +\\d+ +(\\d+).*", "$1"));

            for (RawHttp waiter : waiters) {
                waiter.close();
            }
            long start = System.nanoTime();
            api.release(token).expect(204);
            await().pollInterval(Duration.ofMillis(10))
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> api.acquire("wanted", 100, 0).status() == 201);
            report.fact(
                    "%d waiters with %s take %d MiB of a 256 MiB heap, and one more gets %s. When all hang up, the name is free after %d ms."
                            .formatted(
                                    WAITERS,
                                    terms,
                                    heap >> 20,
                                    oneMore,
                                    NANOSECONDS.toMillis(System.nanoTime() - start)));
        }
    }

    /** These call the store directly: the HTTP hop would only hide a difference. */
    void manyLeases() {
        try (RedisProcess redis = RedisProcess.start()) {
            Function<String, LeaseStore> inRedis =
                    namespace -> RedisLeaseStore.open(RedisUrl.parse(redis.url()), namespace, Duration.ofSeconds(10));
            compare("Redis", inRedis);
            compare("memory", namespace -> LocalLeaseStore.inMemory(InstantSource.system(), MemoryBudget.ofHeap()));
        }
    }

    private void compare(String title, Function<String, LeaseStore> open) {
        try (LeaseStore empty = open.apply("empty");
                LeaseStore full = open.apply("full")) {
            inParallel(
                    LIVE,
                    i -> take(
                            full,
                            "tables/t" + i % 1000 + "/part-" + i,
                            List.of(LeaseMode.values()).get(i % 3)));
            for (var lease : List.of(
                    Map.entry("tables/t500/new", LeaseMode.EXCLUSIVE),
                    Map.entry("tables/t500x/", LeaseMode.EXCLUSIVE),
                    Map.entry("tables/t500x/", LeaseMode.SHARED),
                    Map.entry("tables/t500/new", LeaseMode.SEMAPHORE))) {
                String name = lease.getKey();
                LeaseMode mode = lease.getValue();
                report.table(
                        "Acquire and release " + name + ", " + mode.code() + ", in " + title,
                        Race.run(
                                1,
                                Duration.ofSeconds(2),
                                Duration.ofMillis(200),
                                new Contender("Empty store", client -> takeAndRelease(empty, name, mode), done -> {}),
                                new Contender(
                                        "100,000 live leases",
                                        client -> takeAndRelease(full, name, mode),
                                        done -> {})));
            }
        }
    }

    void manyNames() {
        try (RedisProcess redis = RedisProcess.start();
                LeaseStore store =
                        RedisLeaseStore.open(RedisUrl.parse(redis.url()), "default", Duration.ofSeconds(10))) {
            inParallel(NAMES, i -> takeAndRelease(store, "name-" + i, LeaseMode.EXCLUSIVE));
            report.fact(redis.ask(
                    jedis -> "After %d names were taken and released, Redis holds %s: %d events in %d KiB."
                            .formatted(
                                    NAMES,
                                    jedis.keys("*"),
                                    jedis.llen("fencegate:{default}:events"),
                                    jedis.memoryUsage("fencegate:{default}:events", 0) >> 10)));
        }
    }

    private static void inParallel(int count, IntConsumer action) {
        AtomicInteger next = new AtomicInteger();
        Runnable worker = () -> IntStream.generate(next::getAndIncrement)
                .takeWhile(i -> i < count)
                .forEach(action);
        Stream.generate(() -> CompletableFuture.runAsync(worker, task -> new Thread(task).start()))
                .limit(8)
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static long take(LeaseStore store, String name, LeaseMode mode) {
        return requireNonNull(store.execute(new Command.Acquire(
                                Secrets.digest(name),
                                List.of(name),
                                "benchmark",
                                mode,
                                mode == LeaseMode.SEMAPHORE ? 10 : null,
                                3_600_000,
                                0,
                                false))
                        .lease())
                .number();
    }

    private static void takeAndRelease(LeaseStore store, String name, LeaseMode mode) {
        Contender.require(
                "Released leases",
                1,
                store.execute(new Command.Release(Secrets.digest(name), take(store, name, mode), 0)) ? 1 : 0);
    }
}

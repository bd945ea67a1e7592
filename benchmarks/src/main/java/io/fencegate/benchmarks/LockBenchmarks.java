package io.fencegate.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.fencegate.client.Fencegate;
import io.fencegate.testing.Azurite;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Minio;
import io.fencegate.testing.Program;
import io.fencegate.testing.Redis;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Acquire and release. Each holder marks its name as taken, and fails the run if it finds it marked. */
record LockBenchmarks(Report report) {
    private static final int CLIENTS = 16;
    private static final Duration WAIT = Duration.ofMinutes(1);

    private interface Locking {
        void around(int client, String name, Runnable inside) throws Exception;
    }

    private static Contender exclusive(String title, int names, Locking locking) {
        String prefix = Scratch.unique("lock") + "-";
        Set<String> taken = ConcurrentHashMap.newKeySet();
        AtomicLong turns = new AtomicLong();
        return new Contender(
                title,
                client -> {
                    String name = prefix + client % names;
                    locking.around(client, name, () -> turns.addAndGet(taken.add(name) && taken.remove(name) ? 1 : 0));
                },
                operations -> Contender.require("Exclusive turns", operations, turns.get()));
    }

    private static Locking with(Fencegate fencegate) {
        return (client, name, inside) -> fencegate.lock(name).waitUpTo(WAIT).run(lease -> inside.run());
    }

    private static Locking with(Function<String, Lock> locks) {
        return (client, name, inside) -> {
            Lock lock = locks.apply(name);
            lock.lock();
            try {
                inside.run();
            } finally {
                lock.unlock();
            }
        };
    }

    void besidePeers() throws IOException {
        String url = "http://127.0.0.1:" + Scratch.port();
        // Redis saves nothing here, so etcd's fsyncs go to memory too.
        Path data = Files.createTempDirectory(Path.of("/dev/shm"), "etcd");
        try (Rig rig = new Rig(DirectStore.Kind.LOCAL.fresh());
                Child server = Child.start(
                        "etcd",
                        "--data-dir",
                        data.toString(),
                        "--listen-client-urls",
                        url,
                        "--advertise-client-urls",
                        url,
                        "--listen-peer-urls",
                        "http://127.0.0.1:" + Scratch.port());
                Client etcd = Client.builder().endpoints(url).build()) {
            server.awaitOutput("ready to serve");
            // One etcd lease for each client, kept for the whole run, as a session would.
            long[] sessions = IntStream.range(0, CLIENTS)
                    .mapToLong(
                            client -> etcd.getLeaseClient().grant(3600).join().getID())
                    .toArray();
            List<Fencegate> apart = Stream.generate(() -> Fencegate.connect(rig.server.uri()))
                    .limit(CLIENTS)
                    .toList();
            Locking withEtcd = (client, name, inside) -> {
                ByteSequence key = etcd.getLockClient()
                        .lock(ByteSequence.from(name, UTF_8), sessions[client])
                        .get()
                        .getKey();
                inside.run();
                etcd.getLockClient().unlock(key).get();
            };
            report.tableAndChart(
                    "Acquire and release, 16 clients, own names",
                    Race.run(
                            CLIENTS,
                            exclusive("Fencegate", CLIENTS, with(rig.fencegate)),
                            exclusive(
                                    "Fencegate, no shared connection",
                                    CLIENTS,
                                    (client, name, inside) ->
                                            with(apart.get(client)).around(client, name, inside)),
                            exclusive("etcd lock", CLIENTS, withEtcd),
                            exclusive("Redisson RFencedLock", CLIENTS, with(rig.redisson::getFencedLock))));
            apart.forEach(Fencegate::close);
            report.table(
                    "Acquire and release, one client",
                    Race.run(
                            1,
                            Duration.ofSeconds(6),
                            Race.ROUND,
                            exclusive("Fencegate", 1, with(rig.fencegate)),
                            exclusive("etcd lock", 1, withEtcd),
                            exclusive("Redisson RFencedLock", 1, with(rig.redisson::getFencedLock))));
            report.tableAndChart(
                    "64 clients on one name",
                    Race.run(
                            64,
                            exclusive("Fencegate", 1, with(rig.fencegate)),
                            exclusive("Redisson fair lock", 1, with(rig.redisson::getFairLock))));
        } finally {
            Scratch.delete(data);
        }
    }

    void leaseStores() {
        try (FaultProxy s3 = new FaultProxy(Minio.endpoint());
                FaultProxy azure = new FaultProxy(Azurite.endpoint())) {
            leaseStore("memory", null, Map.of(), "--locks", "memory");
            leaseStore("folder", null, Map.of(), "--locks", Scratch.folder().toString());
            leaseStore("Redis", null, Map.of(), "--locks", Redis.url());
            leaseStore(
                    "S3 (MinIO)",
                    s3,
                    Map.of(),
                    "--locks",
                    "s3://" + Minio.newBucket(),
                    "--s3-endpoint",
                    s3.http().toString());
            leaseStore(
                    "Azure (Azurite)",
                    azure,
                    Map.of("AZURE_STORAGE_CONNECTION_STRING", Azurite.connectionString(azure.http())),
                    "--locks",
                    "azure://" + Azurite.newContainer());
        }
    }

    /** With 16 clients on one name, the inverse of the rate is the time of a hand-over. */
    private void leaseStore(
            String title, @Nullable FaultProxy counter, Map<String, String> environment, String... options) {
        try (Program server = Rig.start(environment, "lock-service", List.of(options));
                Fencegate fencegate = Fencegate.connect(server.uri())) {
            Duration round = Duration.ofSeconds(1);
            report.table(
                    "Leases in " + title,
                    Stream.concat(
                                    Race.run(
                                            CLIENTS,
                                            Duration.ofSeconds(75),
                                            round,
                                            exclusive("16 clients, own names", CLIENTS, with(fencegate)))
                                            .stream(),
                                    Race.run(
                                            CLIENTS,
                                            Duration.ofSeconds(15),
                                            round,
                                            exclusive("16 clients, one name", 1, with(fencegate)))
                                            .stream())
                            .toList());
            for (int clients : counter == null ? List.<Integer>of() : List.of(1, CLIENTS)) {
                int before = requireNonNull(counter).requests();
                Contender counted = new Contender(
                        "",
                        client -> fencegate.lock("own" + client).acquire().close(),
                        leases -> report.fact(String.format(
                                Locale.ROOT,
                                "Storage requests per lease, %d at once: %.2f",
                                clients,
                                (counter.requests() - before) / (double) leases)));
                Race.run(clients, Duration.ZERO, round.dividedBy(4), counted);
            }
        }
    }
}

package io.fencegate.benchmarks;

import io.fencegate.client.Fencegate;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Minio;
import io.fencegate.testing.Program;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** What one client feels of a store that is far away: each storage request takes 25 ms longer. */
record RoundTripBenchmarks(Report report) {
    private static final Duration LATENCY = Duration.ofMillis(25);

    void run() {
        DirectStore store = DirectStore.Kind.S3.fresh();
        try (FaultProxy far = new FaultProxy(Minio.endpoint());
                Rig rig = new Rig(store.optionsThrough(far));
                Program other = Rig.start(Map.of(), "serve", store.optionsThrough(far), "--locks", rig.redis.url());
                Fencegate second = Fencegate.connect(other.uri())) {
            AtomicInteger turns = new AtomicInteger();
            AtomicInteger created = new AtomicInteger();
            Api api = rig.server.api();
            String folder = api.post("/v1/leases", "{'names':['new/'],'ttlMs':3600000}")
                    .json()
                    .get("token")
                    .asText();
            List<Contender> contenders = List.of(
                    updating(
                            "Lock, read, write, release on one gateway",
                            store,
                            path -> rig.fencegate.update(path, FileBenchmarks::plusOne)),
                    updating(
                            "The same, two gateways in turn",
                            store,
                            path -> (turns.incrementAndGet() % 2 == 0 ? rig.fencegate : second)
                                    .update(path, FileBenchmarks::plusOne)),
                    new Contender(
                            "Create a file two folders deep",
                            client -> api.put("new/part/" + created.incrementAndGet(), folder, "x")
                                    .expect(201),
                            done -> Contender.require(
                                    "Files",
                                    created.get(),
                                    rig.fencegate.list("new/").count())),
                    updating("One edit", store, path -> rig.fencegate.increment(path, "/n", 1)),
                    updating(
                            "Redisson + S3, unfenced",
                            store,
                            FileBenchmarks.underRedisson(rig, BareS3.plain(store, far.http()))));
            far.delay(LATENCY);
            List<String> inARow = new ArrayList<>();
            report.table(
                    "With 25 ms added to each storage request",
                    Race.run(
                            1,
                            Duration.ofSeconds(10),
                            Race.ROUND,
                            contenders.stream()
                                    .map(each -> countingTrips(each, far, inARow))
                                    .toArray(Contender[]::new)));
            report.fact("Storage requests in a row, as medians: " + String.join("; ", inARow));
        }
    }

    private static Contender updating(String name, DirectStore store, FileBenchmarks.Update update) {
        return FileBenchmarks.counting(name, store, 1, 4096, update);
    }

    private static Contender countingTrips(Contender contender, FaultProxy proxy, List<String> results) {
        List<Integer> trips = new ArrayList<>();
        return new Contender(
                contender.name(),
                client -> {
                    int before = proxy.roundTrips();
                    contender.operation().run(client);
                    trips.add(proxy.roundTrips() - before);
                },
                contender
                        .check()
                        .andThen(done -> results.add(contender.name() + " "
                                + trips.stream().sorted().toList().get(trips.size() / 2))));
    }
}

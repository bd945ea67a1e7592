package io.fencegate.benchmarks;

import io.fencegate.client.Lease;
import io.fencegate.internal.Parallel;
import io.fencegate.testing.DirectStore;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** One S3 client, under a lease at Fencegate's endpoint and straight on MinIO. */
record S3EndpointBenchmarks(Report report) {
    private static final long SIZE = 1L << 30;
    private static final int KEYS = 100_000;
    private static final Duration WARM_UP = Duration.ofSeconds(30);

    void transfers() {
        DirectStore store = DirectStore.Kind.S3.fresh();
        try (Rig rig = new Rig(store);
                Lease lease = rig.fencegate.lock("t/").acquire()) {
            BareS3 through = BareS3.through(store, lease.s3Credentials());
            BareS3 direct = BareS3.plain(store);
            race("1 GiB up in parts, S3 endpoint", through, direct, (s3, path) -> s3.upload(path, SIZE));
            race(
                    "1 GiB down, S3 endpoint",
                    through,
                    direct,
                    (s3, path) -> FileBenchmarks.requireSize(SIZE, () -> s3.open(path)));
        }
    }

    void listing() {
        DirectStore store = DirectStore.Kind.S3.fresh();
        Parallel.forEach(
                IntStream.range(0, KEYS).iterator(),
                8,
                RuntimeException.class,
                i -> store.write("t/day=" + i % 100 + "/part-" + i + ".parquet", ""));
        try (Rig rig = new Rig(store);
                Lease lease = rig.fencegate.lock("t/").acquire()) {
            race(
                    "List 100,000 keys, S3 endpoint",
                    BareS3.through(store, lease.s3Credentials()),
                    BareS3.plain(store),
                    (s3, path) -> Contender.require("Keys", KEYS, s3.count("t/")));
        }
    }

    private void race(String title, BareS3 through, BareS3 direct, BiConsumer<BareS3, String> work) {
        report.table(
                title,
                Race.run(
                        1,
                        WARM_UP,
                        Duration.ZERO,
                        new Contender("Fencegate", client -> work.accept(through, "t/through"), done -> {}),
                        new Contender("Straight on MinIO", client -> work.accept(direct, "t/direct"), done -> {})));
    }
}

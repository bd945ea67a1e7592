package io.fencegate.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.client.Content;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Scratch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.redisson.api.RFencedLock;

/** Updates and transfers of files. Every update adds one to a number in the file, which is checked afterwards. */
record FileBenchmarks(Report report) {
    private static final int CLIENTS = 16;
    private static final int SMALL_FILE = 4096;

    /** A file in no folder needs no intent, so this contender shows what the folder fence costs. */
    private static final String NO_INTENTS = "Fencegate without intents";

    interface Update {
        void apply(String path) throws Exception;
    }

    private static long count(byte[] file) {
        return Long.parseLong(new String(file, 0, Math.min(file.length, 24), UTF_8).replaceAll("[^0-9]", ""));
    }

    private static byte[] document(long count, int size) {
        String json = "{\"n\":" + count + "}";
        return (json + " ".repeat(Math.max(0, size - json.length()))).getBytes(UTF_8);
    }

    static byte[] plusOne(byte[] file) {
        return document(count(file) + 1, file.length);
    }

    /** Client i works on file i modulo their number. */
    static Contender counting(String name, DirectStore store, int files, int size, Update update) {
        return counting(name, store, "table/", files, size, update);
    }

    private static Contender counting(
            String name, DirectStore store, String folder, int files, int size, Update update) {
        String prefix = folder + Scratch.unique("file") + "-";
        IntStream.range(0, files).forEach(i -> store.write(prefix + i, new String(document(0, size), UTF_8)));
        return new Contender(
                name,
                client -> update.apply(prefix + client % files),
                operations -> Contender.require(
                        name,
                        operations,
                        IntStream.range(0, files)
                                .mapToLong(i -> count(store.read(prefix + i).orElseThrow()))
                                .sum()));
    }

    static Update underRedisson(Rig rig, BareS3 s3) {
        return path -> {
            RFencedLock lock = rig.redisson.getFencedLock(path);
            lock.lockAndGetToken();
            try {
                s3.put(path, plusOne(s3.get(path).asByteArray()), null);
            } finally {
                lock.unlock();
            }
        };
    }

    void hotFile() {
        DirectStore store = DirectStore.Kind.S3.fresh();
        BareS3 s3 = BareS3.plain(store);
        try (Rig rig = new Rig(store)) {
            report.tableAndChart(
                    "256 writers increment one file on MinIO",
                    Race.run(
                            256,
                            counting("Fencegate", store, 1, 0, path -> rig.fencegate.increment(path, "/n", 1)),
                            counting(NO_INTENTS, store, "", 1, 0, path -> rig.fencegate.increment(path, "/n", 1)),
                            counting("Redisson + S3, unfenced", store, 1, 0, underRedisson(rig, s3)),
                            counting(
                                    "If-Match retry loop",
                                    store,
                                    1,
                                    0,
                                    path -> s3.updateWithIfMatch(path, FileBenchmarks::plusOne))));
        }
    }

    void ownFilesOnMinio() {
        DirectStore store = DirectStore.Kind.S3.fresh();
        BareS3 checked = BareS3.withMd5(store);
        BareS3 s3 = BareS3.plain(store);
        try (Rig rig = new Rig(store)) {
            report.tableAndChart(
                    "Lock, read, write, release on MinIO",
                    Race.run(
                            CLIENTS,
                            counting(
                                    "Fencegate",
                                    store,
                                    CLIENTS,
                                    SMALL_FILE,
                                    path -> rig.fencegate.update(path, FileBenchmarks::plusOne)),
                            counting(
                                    NO_INTENTS,
                                    store,
                                    "",
                                    CLIENTS,
                                    SMALL_FILE,
                                    path -> rig.fencegate.update(path, FileBenchmarks::plusOne)),
                            counting(
                                    "The same seven requests, bare SDK",
                                    store,
                                    CLIENTS,
                                    SMALL_FILE,
                                    path -> checked.updateWithSevenRequests(path, FileBenchmarks::plusOne)),
                            counting("Redisson + S3, unfenced", store, CLIENTS, SMALL_FILE, underRedisson(rig, s3))));
        }
    }

    void ownFilesOnHdfs() {
        DirectStore store = DirectStore.Kind.HDFS.fresh();
        try (Rig rig = new Rig(store)) {
            report.tableAndChart(
                    "Lock, read, write, release on HDFS",
                    Race.run(
                            CLIENTS,
                            counting(
                                    "Fencegate",
                                    store,
                                    CLIENTS,
                                    SMALL_FILE,
                                    path -> rig.fencegate.update(path, FileBenchmarks::plusOne)),
                            counting(
                                    "Tuned direct client, no lock",
                                    store,
                                    CLIENTS,
                                    SMALL_FILE,
                                    path -> store.write(
                                            path, plusOne(store.read(path).orElseThrow())))));
        }
    }

    void largeFile() {
        long size = 1L << 30;
        Duration warmUp = Duration.ofSeconds(30);
        DirectStore store = DirectStore.Kind.S3.fresh();
        BareS3 checked = BareS3.withMd5(store);
        BareS3 s3 = BareS3.plain(store);
        try (Rig rig = new Rig(store)) {
            report.tableAndChart(
                    "1 GiB up",
                    Race.run(
                            1,
                            warmUp,
                            Duration.ZERO,
                            new Contender(
                                    "Fencegate",
                                    client -> upload(rig, "through", size),
                                    done -> requireSize(size, () -> store.open("through"))),
                            new Contender(
                                    "SDK, four parts at a time",
                                    client -> s3.upload("direct", size),
                                    done -> requireSize(size, () -> store.open("direct"))),
                            new Contender(
                                    "SDK, with Content-MD5 as well",
                                    client -> checked.upload("checked", size),
                                    done -> requireSize(size, () -> store.open("checked")))));
            report.tableAndChart(
                    "1 GiB down",
                    Race.run(
                            1,
                            warmUp,
                            Duration.ZERO,
                            new Contender(
                                    "Fencegate",
                                    client -> requireSize(
                                            size,
                                            () -> rig.fencegate.open("through").orElseThrow()),
                                    done -> {}),
                            new Contender("SDK", client -> requireSize(size, () -> store.open("direct")), done -> {})));
        }
    }

    void growth() {
        DirectStore store = DirectStore.Kind.S3.fresh();
        DirectStore crowded = DirectStore.Kind.S3.fresh();
        try (Rig few = new Rig(store);
                Rig many = new Rig(crowded)) {
            BiFunction<Rig, Integer, Contender> among = (rig, files) -> {
                AtomicInteger next = new AtomicInteger();
                Race.run(
                        CLIENTS,
                        Duration.ZERO,
                        Duration.ZERO,
                        new Contender(
                                "fill",
                                client -> {
                                    for (int i; (i = next.getAndIncrement()) < files; ) {
                                        rig.fencegate.update("other-" + i, absent -> new byte[1]);
                                    }
                                },
                                done -> Contender.require(
                                        "files",
                                        files,
                                        rig.fencegate.list("other-").count())));
                return counting(
                        "Among " + files + " fenced files",
                        rig == few ? store : crowded,
                        CLIENTS,
                        SMALL_FILE,
                        path -> rig.fencegate.update(path, FileBenchmarks::plusOne));
            };
            report.table(
                    "Ten times the files",
                    Race.run(
                            CLIENTS,
                            Duration.ofSeconds(30),
                            Race.ROUND,
                            among.apply(many, 2000),
                            among.apply(few, 200)));

            Function<Integer, Contender> inFilesOf = mebibytes -> new Contender(
                    "In files of " + mebibytes + " MiB",
                    client -> {
                        for (int i = 0; i < 160 / mebibytes; i++) {
                            upload(few, "size", (long) mebibytes << 20);
                            requireSize(
                                    (long) mebibytes << 20,
                                    () -> few.fencegate.open("size").orElseThrow());
                        }
                    },
                    done -> {});
            report.table(
                    "160 MiB up and down",
                    Race.run(1, Duration.ZERO, Duration.ZERO, inFilesOf.apply(160), inFilesOf.apply(16)));
        }
    }

    /** All files are in one folder, which is the worst case for a store that has no order of its own. */
    void listing() throws IOException {
        DirectStore store = DirectStore.Kind.LOCAL.fresh();
        try (Rig rig = new Rig(store)) {
            List<Contender> contenders = new ArrayList<>();
            for (int count : List.of(100_000, 10_000)) {
                Path folder = Files.createDirectory(Path.of(store.location(), "of-" + count));
                for (int i = 0; i < count; i++) {
                    Files.createFile(folder.resolve("part-" + i + ".parquet"));
                }
                contenders.add(new Contender(
                        count + " files",
                        client -> Contender.require(
                                "Files",
                                count,
                                rig.fencegate.list("of-" + count + "/").count()),
                        done -> {}));
            }
            report.table(
                    "Page through a local folder",
                    Race.run(1, Duration.ofSeconds(30), Race.ROUND, contenders.toArray(Contender[]::new)));
        }
    }

    private static void upload(Rig rig, String path, long size) {
        byte[] mebibyte = new byte[1 << 20];
        Content.Source zeros = () -> new SequenceInputStream(
                Collections.enumeration(Stream.generate(() -> new ByteArrayInputStream(mebibyte))
                        .limit(size >> 20)
                        .toList()));
        rig.fencegate.lock(path).run(lease -> lease.write(path, Content.of(zeros, size)));
    }

    static void requireSize(long size, Callable<InputStream> download) {
        Contender.require("The size", size, Scratch.unchecked(() -> {
            try (InputStream content = download.call()) {
                byte[] buffer = new byte[1 << 16];
                long total = 0;
                for (int count; (count = content.read(buffer)) >= 0; ) {
                    total += count;
                }
                return total;
            }
        }));
    }
}

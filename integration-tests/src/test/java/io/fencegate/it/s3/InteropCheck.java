package io.fencegate.it.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.client.Lease;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Other people's programs, each set up as {@code docs/s3.md} says. They take 3 GB, so only {@code scripts/interop} runs this. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class InteropCheck {
    private static final Path TOOLS = Path.of(System.getProperty("interop.tools", "run through scripts/interop"));
    private static final Path JOBS = Scratch.checkout().resolve("integration-tests/src/test/interop");

    private final Path folder = Scratch.folder();

    /** The script finds the bucket and the storage prefix in {@code $ROOT}. */
    private Child shell(S3Rig rig, String script) {
        S3Credentials place = rig.fencegate.s3Credentials();
        return new Child(
                List.of("sh", "-ec", script),
                Map.of(
                        "FENCEGATE_URL", rig.server.uri().toString(),
                        "FENCEGATE_API_KEY", rig.admin,
                        "ROOT", place.bucket() + "/" + place.prefix(),
                        "JOBS", JOBS.toString(),
                        "HOME", folder.toString(),
                        "SPARK_HOME",
                                TOOLS.resolve("lib/python3.12/site-packages/pyspark")
                                        .toString(),
                        "SPARK_LOCAL_IP", "127.0.0.1",
                        "JAVA_HOME", System.getProperty("java.home"),
                        "PATH", Scratch.checkout() + ":" + TOOLS.resolve("bin") + ":" + System.getenv("PATH")),
                folder);
    }

    private static List<String> paths(S3Rig rig) {
        return rig.fencegate.list("").map(FileListing.Entry::path).toList();
    }

    private void writeSource() throws IOException {
        Files.createDirectories(folder.resolve("source/a b"));
        Files.write(folder.resolve("source/large"), S3Rig.random(21 << 20));
        Files.writeString(folder.resolve("source/a b/é+.txt"), "text");
        Files.writeString(folder.resolve("source/empty"), "");
    }

    @ParameterizedTest
    @EnumSource(DirectStore.Kind.class)
    void spark(DirectStore.Kind kind) {
        String jars = Stream.of(System.getProperty("java.class.path").split(":", -1))
                .filter(jar -> jar.matches(".*/(software/amazon|reactivestreams|httpcomponents)/.*"))
                .collect(Collectors.joining(":", TOOLS + "/s3a/*:", ""));
        try (S3Rig rig = new S3Rig(kind)) {
            String out = shell(
                            rig,
                            "fencegate run --lock tables/orders/ --s3 -- spark-submit --master 'local[2]' --conf spark.ui.enabled=false --driver-class-path '"
                                    + jars + "' $JOBS/spark_compact.py s3a://${ROOT}tables/orders")
                    .succeed();

            assertThat(out).contains("files before: 12", "files after: 3", "same rows: True");
            assertThat(paths(rig))
                    .extracting(path -> path.replaceFirst("part-.*parquet", "part"))
                    .containsExactly(
                            "tables/orders/_SUCCESS",
                            "tables/orders/day=0/part",
                            "tables/orders/day=1/part",
                            "tables/orders/day=2/part");
        }
    }

    @ParameterizedTest
    @EnumSource(DirectStore.Kind.class)
    void deltalake(DirectStore.Kind kind) {
        String append = "eval \"$(fencegate s3-credentials)\"; python $JOBS/delta_append.py s3://${ROOT}events ";
        try (S3Rig rig = new S3Rig(kind)) {
            shell(rig, append + "0 1").succeed();
            // Both are held up at the same commit, so that they surely meet.
            Lease gate = rig.lock("events/_delta_log/00000000000000000001.json");
            List<Child> writers = List.of(shell(rig, append + "1 20"), shell(rig, append + "21 20"));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> rig.api.get("/metrics").text().contains("fencegate_waiters 2"));

            gate.release();
            writers.forEach(Child::succeed);

            assertThat(shell(rig, append + "0 0").succeed().strip())
                    .isEqualTo(
                            "version 40 " + IntStream.rangeClosed(0, 40).boxed().toList());
        }
    }

    @ParameterizedTest
    @EnumSource(DirectStore.Kind.class)
    void pyarrow(DirectStore.Kind kind) {
        try (S3Rig rig = new S3Rig(kind)) {
            String out = shell(
                            rig,
                            "fencegate run --lock lake/tables/t/ --s3 -- python $JOBS/arrow_dataset.py s3://${ROOT}lake/tables/t")
                    .succeed();

            assertThat(out).contains("same rows: True");
            assertThat(paths(rig))
                    .containsExactly("lake/tables/t/day=0/part-0.parquet", "lake/tables/t/day=1/part-0.parquet");
        }
    }

    @ParameterizedTest
    @EnumSource(DirectStore.Kind.class)
    void rclone(DirectStore.Kind kind) throws IOException {
        writeSource();
        String sync = "fencegate run --lock site/ --s3 -- rclone sync --s3-upload-cutoff 10M source :s3:${ROOT}site";
        try (S3Rig rig = new S3Rig(kind)) {
            Supplier<List<String>> changes = () -> rig.api
                    .get("/metrics")
                    .text()
                    .lines()
                    .filter(line ->
                            line.matches("fencegate_requests_seconds_count.*S3 (Put|Copy|Delete|Upload|Complete).*"))
                    .toList();
            rig.store.write("site/outdated", "x");
            shell(rig, sync).succeed();
            List<String> afterFirst = changes.get();

            shell(
                            rig,
                            sync
                                    + "; fencegate run --lock site/ --shared --s3 -- rclone copy :s3:${ROOT}site back; diff -r source back")
                    .succeed();

            assertThat(changes.get())
                    .as("the second sync sends nothing")
                    .isNotEmpty()
                    .isEqualTo(afterFirst);
        }
    }

    @ParameterizedTest
    @EnumSource(DirectStore.Kind.class)
    void restic(DirectStore.Kind kind) throws IOException {
        writeSource();
        try (S3Rig rig = new S3Rig(kind)) {
            String out = shell(rig, """
                    cd source; head -c 3000000 /dev/urandom >old
                    export RESTIC_PASSWORD=secret RESTIC_REPOSITORY=s3:$FENCEGATE_URL/${ROOT}backups
                    fencegate run --lock backups/ --s3 -- sh -ec 'restic init; restic backup .; rm old; restic backup .
                      restic forget --keep-last 1 --prune; restic check --read-data; restic restore latest --target ../back'
                    diff -r . ../back""").succeed();

            assertThat(out).contains("no errors were found");
            assertThat(paths(rig))
                    .filteredOn(path -> path.startsWith("backups/snapshots/"))
                    .hasSize(1);
        }
    }

    @ParameterizedTest
    @EnumSource(DirectStore.Kind.class)
    void opentofu(DirectStore.Kind kind) {
        try (S3Rig rig = new S3Rig(kind)) {
            String out = shell(rig, """
                    cp $JOBS/main.tf .
                    fencegate run --lock state/ --s3 -- sh -ec 'tofu init -backend-config=bucket=${ROOT%%/*} -backend-config=key=${ROOT#*/}state/prod.tfstate -backend-config=workspace_key_prefix=${ROOT#*/}state/env
                      tofu apply -auto-approve -var release=1; tofu apply -auto-approve -no-color -var release=2'""").succeed();

            assertThat(out).contains("0 added, 1 changed");
            assertThat(paths(rig)).containsExactly("state/prod.tfstate");
            assertThat(rig.store.text("state/prod.tfstate").orElseThrow())
                    .containsPattern("\"release\": ?\\{\\s*\"value\": ?\"2\"");
        }
    }
}

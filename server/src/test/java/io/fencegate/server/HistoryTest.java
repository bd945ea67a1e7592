package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.common.MemoryBudget;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.hdfs.HdfsStore;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.S3Api;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Who changed a file, on the real stores. */
class HistoryTest extends HistoryTestBase {
    private static final String OWNER = "wörker \"3\" 100% @host:7";

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void eachChangeHasItsWriterAfterARestartToo(DirectStore.Kind kind) {
        serve(kind.fresh());
        Instant start = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        store.write("d/source", "copied");
        change(etl, "first", "PUT", "", "1").expect(201);
        api.send("POST", Api.file("d/f") + "?append", "2", cron).expect(200);
        change(cron, "cleaner", "DELETE", "", "").expect(204);
        change(cron, "again", "DELETE", "", "").expect(204);
        change(cron, "copier", "POST", "?copyFrom=d/source", "").expect(201);
        change(cron, "refused", "PUT", "", "no", "If-None-Match", "*").expect(412);
        String token = lock(etl, OWNER);
        S3Api s3 = S3Api.of(api, etl[0], etl[1], Api.TOKEN, token);
        s3.sign("PUT", "d/f", "last").start().join().expect(200);
        assertThat(s3.sign("HEAD", "d/f", "")
                        .start()
                        .join()
                        .response()
                        .headers()
                        .map()
                        .keySet())
                .noneMatch(name -> name.contains("writer"));
        serve(store);

        Api.Answer head = api.send("HEAD", Api.file("d/f"), "", viewer).expect(200);
        assertThat(Stream.of("Key", "Owner", "Number").map(part -> head.header("Fencegate-Writer-" + part)))
                .containsExactly("etl", "w%C3%B6rker%20%223%22%20100%25%20@host:7", "" + Api.number(token));
        assertThat(Instant.parse(head.header("Fencegate-Writer-Time"))).isBetween(start, Instant.now());
        JsonNode history = history("");
        assertThat(lines(history))
                .containsExactly(
                        "write etl " + OWNER + " 4",
                        "copy cron copier 6",
                        "delete cron cleaner",
                        "edit cron gateway edits 2",
                        "write etl first 1");
        assertThat(history.at("/changes/0/writer/at").asText()).isEqualTo(head.header("Fencegate-Writer-Time"));
        assertThat(history.findValues("version")).isEmpty();
        assertThat(api.get("/v1/files?prefix=d/f", viewer)
                        .json()
                        .at("/files/0/writer/key")
                        .asText())
                .isEqualTo(kind == DirectStore.Kind.LOCAL ? "etl" : "");

        Api.Answer restore = change(cron, "undo", "POST", "?restoreVersion=1", "");
        assertThat(restore.outcome()).isEqualTo("424 store-refused");
        assertThat(restore.json().get("detail").asText())
                .contains("versioning")
                .isEqualTo(history.get("noVersions").asText());
        assertThat(store.text("d/f")).contains("last");
    }

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void aChangeAroundTheGatewayHasNoWriterAndHidesNoOther(DirectStore.Kind kind) throws IOException {
        serve(kind.fresh());
        store.write("d/f", "old");
        change(etl, "a", "PUT", "", "1").expect(200);
        serve(store);
        store.write("d/f", "direct");
        String hidden = "write etl a 1" + (kind == DirectStore.Kind.LOCAL ? "" : " true");

        assertThat(api.send("HEAD", Api.file("d/f"), "", viewer).header("Fencegate-Writer-Key"))
                .isEmpty();
        assertThat(lines(history(""))).containsExactly("write 6", hidden, "write 3");

        change(etl, "b", "PUT", "", "22").expect(200);
        change(etl, "reader", "GET", "", "").expect(200);
        change(etl, "c", "PUT", "", "333").expect(200);
        change(etl, "d", "PUT", "", "4444", "If-None-Match", "*").expect(412);
        deleteDirectly(kind);

        assertThat(lines(history("")))
                .containsExactly(
                        "delete",
                        "write etl c 3" + (kind == DirectStore.Kind.HDFS ? " true" : ""),
                        "write etl b 2",
                        "write 6",
                        hidden,
                        "write 3");
    }

    @Test
    void aLocalFileThatIsPutBackOrEditedByHandHasNoWriter() throws IOException {
        serve(DirectStore.Kind.LOCAL.fresh());
        change(etl, "a", "PUT", "", "1").expect(201);
        change(cron, "b", "DELETE", "", "").expect(204);
        store.write("d/f", "1");
        change(etl, "c", "PUT", "", "2").expect(200);
        store.write("d/f", "3");
        Files.setLastModifiedTime(
                Path.of(store.location(), "d/f"), FileTime.from(Instant.now().plusSeconds(1)));

        assertThat(api.get(Api.file("d/f"), viewer).header("Fencegate-Writer-Key"))
                .isEmpty();
        assertThat(lines(history("")))
                .containsExactly("write 1", "write etl c 1", "write 1", "delete cron b", "write etl a 1");
    }

    @Test
    @Tag("slow")
    void aHistoryThatOutgrowsAnHdfsAttributeGetsShorter() {
        var by =
                new Attribution(ChangeType.WRITE, new WriterInfo("key", "x".repeat(3000), 1, Instant.EPOCH), List.of());
        FilePath path = new FilePath("f");
        try (FileStore hdfs = HdfsStore.open(
                DirectStore.Kind.HDFS.fresh().location(), Duration.ofSeconds(30), MemoryBudget.ofHeap())) {
            IntStream.rangeClosed(1, 7)
                    .forEach(size -> hdfs.stageWrite(
                                    path,
                                    new Fence(1, "lease", ""),
                                    NewVersion.of(new byte[size], by),
                                    ChangeCondition.NONE)
                            .commit());

            assertThat(hdfs.history(path, "", 20).changes())
                    .extracting(FileHistory.Change::size)
                    .containsExactly(7L, 6L, 5L, 4L);
        }
    }

    @Test
    void theLastTwentyStayHoweverBusyOtherPathsAre() {
        serve(DirectStore.Kind.LOCAL.fresh());
        IntStream.range(0, 25).forEach(i -> change(etl, "job" + i, "PUT", "", "x"));
        IntStream.range(0, 30)
                .forEach(i -> api.send("POST", Api.file("d/other") + "?append", "x", cron)
                        .expect(200));

        assertThat(lines(history("")))
                .containsExactlyElementsOf(IntStream.range(0, 20)
                        .mapToObj(i -> "write etl job" + (24 - i) + " 1")
                        .toList());
        assertThat(api.get("/v1/history/elsewhere", viewer).outcome()).isEqualTo("403 forbidden");
        assertThat(api.get("/v1/history/d/never", viewer).json().get("changes")).isEmpty();
    }

    @Test
    void editsThatShareACommitNameEachKey() {
        serve(DirectStore.Kind.LOCAL.fresh());
        String holder = lock(etl, "holder");
        var first = api.start("POST", Api.file("d/f") + "?append", "1", etl);
        await().until(() -> !api.get("/v1/leases", viewer).json().get("waiters").isEmpty());
        var second = api.start("POST", Api.file("d/f") + "?append", "2", cron);
        Threads.sleep(Duration.ofMillis(300));
        api.post("/v1/leases/release", "", etl[0], etl[1], Api.TOKEN, holder);
        List.of(first, second).forEach(edit -> edit.join().expect(200));

        // On a busy machine, the second can miss the first one's commit.
        assertThat(history("")
                        .get("changes")
                        .valueStream()
                        .flatMap(change -> Stream.concat(
                                Stream.of(change.at("/writer/key")),
                                change.get("otherKeys").valueStream()))
                        .map(JsonNode::asText))
                .containsExactly("cron", "etl");
    }
}

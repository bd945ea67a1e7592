package io.fencegate.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.common.AuthFile;
import io.fencegate.common.MemoryBudget;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.protocol.internal.Json;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.hdfs.HdfsStore;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import io.fencegate.testing.S3Api;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;

/** Who changed a file, and how that is undone, on the real stores. */
class HistoryTest {
    private static final String OWNER = "wörker \"3\" 100% @host:7";

    private final Path authFile = Scratch.folder().resolve("auth.json");
    private final String[] etl = key("etl", "write");
    private final String[] cron = key("cron", "admin");
    private final String[] viewer = key("viewer", "read");
    private DirectStore store;
    private Api api;

    private FencegateServer server;

    @AfterEach
    void stop() {
        if (server != null) {
            server.close();
        }
    }

    private String[] key(String name, String role) {
        return new String[] {"Authorization", "Bearer " + AuthFile.addKey(authFile, name, role, List.of("d/"), null)};
    }

    private void serve(DirectStore root) {
        store = root;
        stop();
        server = FencegateServer.start(EachStore.settings(store).authFile(authFile));
        api = new Api(server.uri());
    }

    private String bucket() {
        return URI.create(store.location()).getHost();
    }

    private void turnVersioningOn() {
        Minio.client()
                .putBucketVersioning(put -> put.bucket(bucket())
                        .versioningConfiguration(versioning -> versioning.status(BucketVersioningStatus.ENABLED)));
    }

    private String lock(String[] key, String owner) {
        return api.send("POST", "/v1/leases", Json.text(Map.of("names", List.of("d/"), "owner", owner)), key)
                .expect(201)
                .json()
                .get("token")
                .asText();
    }

    /** Sends one request for {@code d/f} under a lease of its own. */
    private Api.Answer change(String[] key, String owner, String method, String query, String body, String... headers) {
        String token = lock(key, owner);
        Api.Answer answer = api.send(
                method,
                Api.file("d/f") + query,
                body,
                Stream.of(key, new String[] {Api.TOKEN, token}, headers)
                        .flatMap(Stream::of)
                        .toArray(String[]::new));
        api.post("/v1/leases/release", "", key[0], key[1], Api.TOKEN, token).expect(204);
        return answer;
    }

    private JsonNode history(String query) {
        return api.get("/v1/history/d/f" + query, viewer).expect(200).json();
    }

    private static List<String> lines(JsonNode history) {
        return history.get("changes")
                .valueStream()
                .map(change -> Stream.of("/type", "/writer/key", "/writer/owner", "/size", "/unconfirmed")
                        .map(field -> change.at(field).asText())
                        .filter(text -> !text.isEmpty())
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    private void deleteDirectly(DirectStore.Kind kind) throws IOException {
        switch (kind) {
            case LOCAL -> Files.delete(Path.of(store.location(), "d/f"));
            case S3 ->
                Minio.client().deleteObject(delete -> delete.bucket(bucket()).key("data/d/f"));
            case HDFS ->
                ((DirectStore.InHdfs) store).fileSystem().delete(((DirectStore.InHdfs) store).path("d/f"), false);
        }
    }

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
    void undoingAChangeWithTheBucketsOwnToolsHidesNoChangeAndDoublesNone() {
        serve(DirectStore.Kind.S3.fresh());
        turnVersioningOn();
        S3Client s3 = Minio.client();
        change(etl, "a", "PUT", "", "1").expect(201);
        change(cron, "b", "DELETE", "", "").expect(204);
        String marker = s3.listObjectVersions(list -> list.bucket(bucket()).prefix("data/d/f"))
                .deleteMarkers()
                .get(0)
                .versionId();
        s3.deleteObject(delete -> delete.bucket(bucket()).key("data/d/f").versionId(marker));
        JsonNode undeleted = history("");
        assertThat(lines(undeleted)).containsExactly("delete cron b true", "write etl a 1");

        serve(DirectStore.Kind.S3.fresh());
        turnVersioningOn();
        change(etl, "a", "PUT", "", "1").expect(201);
        change(etl, "b", "PUT", "", "22").expect(200);
        change(etl, "reader", "GET", "", "").expect(200);
        String first = history("").at("/changes/1/version").asText();
        s3.copyObject(copy -> copy.sourceBucket(bucket())
                .sourceKey("data/d/f")
                .sourceVersionId(first)
                .destinationBucket(bucket())
                .destinationKey("data/d/f"));
        assertThat(lines(history(""))).containsExactly("write 1", "write etl b 2", "write etl a 1");
        store.write("d/f", "333");
        assertThat(lines(history(""))).containsExactly("write 3", "write 1", "write etl b 2", "write etl a 1");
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

    @Test
    @Tag("slow")
    void aVersionedBucketListsEveryVersionAndRestoresOneAsAFencedWrite() throws IOException {
        serve(DirectStore.Kind.S3.fresh());
        store.write("d/f", "before versioning");
        turnVersioningOn();
        store.write("d/f2", "a longer key");
        change(etl, "good", "PUT", "", "good", "Content-Type", "text/csv", "Fencegate-Meta-Run", "7")
                .expect(200);
        Minio.client()
                .putObjectTagging(put -> put.bucket(bucket())
                        .key("data/d/f")
                        .tagging(tags -> tags.tagSet(tag -> tag.key("pii").value("yes"))));
        change(cron, "cleaner", "DELETE", "", "").expect(204);
        change(etl, "bad", "PUT", "", "bad", "Fencegate-Meta-Other", "1").expect(201);
        deleteDirectly(DirectStore.Kind.S3);
        List<String> expected =
                List.of("delete", "write etl bad 3", "delete cron cleaner", "write etl good 4", "write 17");

        JsonNode history = history("");
        assertThat(lines(history)).isEqualTo(expected);
        assertThat(history.has("noVersions")).isFalse();
        List<String> paged = new ArrayList<>();
        for (String cursor = ""; cursor != null; ) {
            JsonNode page = history("?limit=1&cursor=" + cursor);
            paged.addAll(lines(page));
            cursor = page.path("cursor").textValue();
        }
        assertThat(paged).isEqualTo(expected);

        String restore = "?restoreVersion=" + history.at("/changes/3/version").asText();
        String late = lock(etl, "late");
        api.post("/v1/leases/revoke", "{'number':" + Api.number(late) + "}", cron)
                .expect(204);
        change(cron, "undo", "POST", restore, "").expect(201);
        Api.Answer file = api.get(Api.file("d/f"), viewer);
        assertThat(List.of(
                        file.text(),
                        file.header("Content-Type"),
                        file.header("Fencegate-Meta-Run"),
                        file.header("Fencegate-Meta-Other"),
                        file.header("Fencegate-Writer-Owner")))
                .containsExactly("good", "text/csv", "7", "", "undo");
        assertThat(Minio.client()
                        .getObjectTagging(get -> get.bucket(bucket()).key("data/d/f"))
                        .tagSet())
                .extracting(tag -> tag.key() + "=" + tag.value())
                .containsExactly("pii=yes");

        assertThat(api.post(Api.file("d/f") + "?restoreVersion=null", "", etl[0], etl[1], Api.TOKEN, late)
                        .outcome())
                .isEqualTo("409 stale-token");
        assertThat(api.post(Api.file("d/f") + restore, "", viewer[0], viewer[1], Api.TOKEN, late)
                        .outcome())
                .isEqualTo("403 forbidden");
        String marker = Minio.client()
                .listObjectVersions(list -> list.bucket(bucket()).prefix("data/d/f"))
                .deleteMarkers()
                .get(0)
                .versionId();
        assertThat(Stream.of("nonsense", UUID.randomUUID().toString(), marker)
                        .map(version -> change(cron, "undo", "POST", "?restoreVersion=" + version, "")
                                .outcome()))
                .containsOnly("404 not-found");
        assertThat(store.text("d/f")).contains("good");
        change(cron, "further", "POST", "?restoreVersion=null", "").expect(200);
        assertThat(store.text("d/f")).contains("before versioning");

        Minio.client()
                .deleteObject(delete -> delete.bucket(bucket())
                        .key("data/d/f")
                        .versionId(history.at("/changes/3/version").asText()));
        assertThat(lines(history("")))
                .startsWith("restore cron further 17", "restore cron undo 4")
                .contains("write etl good 4")
                .endsWith("write 17")
                .filteredOn(line -> line.startsWith("delete"))
                .containsExactly("delete", "delete cron cleaner");
    }

    @Test
    @Tag("slow")
    void versionsKeepTheirWritersBeyondWhatThePathRemembers() {
        serve(DirectStore.Kind.S3.fresh());
        turnVersioningOn();
        IntStream.range(0, 23).forEach(i -> change(etl, "job" + i, "PUT", "", "x"));

        assertThat(lines(history("?limit=100")))
                .containsExactlyElementsOf(IntStream.range(0, 23)
                        .mapToObj(i -> "write etl job" + (22 - i) + " 1")
                        .toList());
    }

    @Test
    @Tag("slow")
    void theLargestMetadataLeavesTheOwnerLessRoomAndTheWriteWorks() {
        serve(DirectStore.Kind.S3.fresh());
        String owner = "é".repeat(64);

        change(
                        etl,
                        owner,
                        "PUT",
                        "",
                        "x",
                        "Fencegate-Meta-A",
                        "x".repeat(899),
                        "Fencegate-Meta-B",
                        "x".repeat(699),
                        "Idempotency-Key",
                        "k")
                .expect(201);

        Map<String, String> stored = Minio.client()
                .headObject(head -> head.bucket(bucket()).key("data/d/f"))
                .metadata();
        assertThat(stored.entrySet().stream()
                        .mapToInt(entry -> ("x-amz-meta-" + entry.getKey() + entry.getValue()).length())
                        .sum())
                .isBetween(2040, 2048);
        assertThat(api.get(Api.file("d/f"), viewer).header("Fencegate-Writer-Owner"))
                .matches("(%C3%A9)+\\.\\.\\.");
        assertThat(lines(history(""))).containsExactly("write etl " + owner + " 1");
    }

    @Test
    @Tag("slow")
    void aDirectReaderOfAnObjectCanNeitherReadNorForgeItsWriter() {
        serve(DirectStore.Kind.S3.fresh());
        change(etl, "alice@laptop:7", "PUT", "", "x").expect(201);
        Map<String, String> stored = Minio.client()
                .headObject(head -> head.bucket(bucket()).key("data/d/f"))
                .metadata();
        String writer = stored.get("fencegate-writer");

        assertThat(stored + new String(Base64.getUrlDecoder().decode(writer), ISO_8859_1))
                .doesNotContain("etl;", "alice", "laptop");
        assertThat(writerOfObjectWith(stored)).isEqualTo("alice@laptop:7");
        for (String forged : List.of("cron;1;1;mallory", "AAAA", "A".repeat(8) + writer.substring(8))) {
            Map<String, String> altered = new HashMap<>(stored);
            altered.put("fencegate-writer", forged);
            assertThat(writerOfObjectWith(altered)).isEmpty();
        }
        serve(DirectStore.Kind.S3.fresh());
        assertThat(writerOfObjectWith(stored)).as("in another root").isEmpty();
    }

    private String writerOfObjectWith(Map<String, String> metadata) {
        Minio.client()
                .putObject(
                        put -> put.bucket(bucket()).key("data/d/copy").metadata(metadata), RequestBody.fromString("x"));
        return api.get(Api.file("d/copy"), viewer).expect(200).header("Fencegate-Writer-Owner");
    }
}

package io.fencegate.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;

/** What each released format stored opens whole. The samples were written by that version's own server. */
@Tag("slow")
class ReleasedFormatsTest {
    private static final Path SAMPLES = Scratch.checkout().resolve("server/src/test/resources/released/1");

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "S3", "HDFS"})
    void filesFencesAndEditKeysOpenWithTheSameEtags(DirectStore.Kind kind) throws IOException {
        JsonNode sample = sample(SAMPLES, kind);
        DirectStore store = restored(kind, sample);
        String oldToken = sample.get("token").asText();
        try (FencegateServer server = EachStore.serve(store)) {
            Api api = new Api(server.uri());
            api.post("/v1/leases/floor", "{'number':" + Api.number(oldToken) + "}")
                    .expect(204);

            assertThat(api.get("/v1/files").json().findValuesAsText("path"))
                    .containsExactly("a/_fencegate/b", "log.txt", "stock.json");
            sample.get("etags")
                    .properties()
                    .forEach(file -> assertThat(api.get(Api.file(file.getKey())).header("ETag"))
                            .isEqualTo(file.getValue().asText()));
            Api.Answer stock = api.get(Api.file("stock.json"));
            assertThat(List.of(stock.text(), stock.header("Content-Type"), stock.header("Content-Encoding")))
                    .containsExactly("{\"apples\":7}", "application/json; charset=utf-8", "identity");
            assertThat(api.get("/v1/fences/gone.txt").text())
                    .isEqualTo("{\"number\":" + Api.number(oldToken) + ",\"owner\":\"wörker\"}");

            assertThat(api.put("stock.json", oldToken, stock.text(), "Idempotency-Key", "put-1")
                            .expect(201)
                            .header("ETag"))
                    .isEqualTo(stock.header("ETag"));
            for (String edit : List.of("1", "2", "3")) {
                api.post(Api.file("log.txt") + "?append", "line " + edit + "\n", "Idempotency-Key", "edit-" + edit)
                        .expect(200);
            }
            assertThat(store.text("log.txt")).contains("line 1\nline 2\nline 3\n");
            assertThat(api.get(Api.file("log.txt")).header("Content-Type")).isEqualTo("text/plain");
            api.put("stock.json", api.lock("stock.json"), "{}", "If-Match", stock.header("ETag"))
                    .expect(200);
            assertThat(writers(api)).containsExactly("anonymous", "");
        }
    }

    private static List<String> writers(Api api) {
        return api.get("/v1/history/stock.json")
                .json()
                .get("changes")
                .valueStream()
                .map(change -> change.at("/writer/key").asText())
                .toList();
    }

    /** The third release has format 3 in a folder and on HDFS, and format 2 on S3. Only it names writers. */
    @ParameterizedTest
    @CsvSource({"2,LOCAL,''", "2,HDFS,''", "3,LOCAL,anonymous", "3,HDFS,anonymous", "3,S3,anonymous"})
    void aFileOfALaterReleaseOpensWithItsMetadata(String release, DirectStore.Kind kind, String writer)
            throws IOException {
        JsonNode sample = sample(SAMPLES.resolveSibling(release), kind);
        DirectStore store = restored(kind, sample);

        try (FencegateServer server = EachStore.serve(store)) {
            Api api = new Api(server.uri());
            api.post(
                            "/v1/leases/floor",
                            "{'number':" + Api.number(sample.get("token").asText()) + "}")
                    .expect(204);
            api.put(
                            "stock.json",
                            api.lock("stock.json"),
                            "{}",
                            "If-Match",
                            sample.get("etag").asText())
                    .expect(200);

            assertThat(api.get(Api.file("stock.json")).header("Fencegate-Meta-Team"))
                    .isEqualTo("hr");
            assertThat(writers(api)).containsExactly("anonymous", writer);
        }
    }

    private static JsonNode sample(Path folder, DirectStore.Kind kind) throws IOException {
        return new JsonMapper()
                .readTree(folder.resolve(kind.name().toLowerCase(Locale.ROOT) + ".json")
                        .toFile());
    }

    private static DirectStore restored(DirectStore.Kind kind, JsonNode sample) throws IOException {
        DirectStore store = kind.fresh();
        for (JsonNode entry : sample.get("entries")) {
            switch (kind) {
                case LOCAL -> restoreInFolder(store, entry);
                case S3, CEPH -> restoreInBucket(store, entry);
                case HDFS -> restoreInHdfs((DirectStore.InHdfs) store, entry);
            }
        }
        return store;
    }

    private static void restoreInFolder(DirectStore store, JsonNode entry) throws IOException {
        store.write(entry.get("path").asText(), entry.get("text").asText());
        Files.setLastModifiedTime(
                Path.of(store.location(), entry.get("path").asText()),
                FileTime.from(Instant.parse(entry.get("modified").asText())));
    }

    /** A file is uploaded in one part, as Fencegate did it, so that S3 gives it the same ETag again. */
    private static void restoreInBucket(DirectStore store, JsonNode entry) {
        if (entry.get("metadata").isEmpty()) {
            store.write(entry.get("path").asText(), entry.get("text").asText());
            return;
        }
        String bucket = URI.create(store.location()).getHost();
        String key = "data/" + entry.get("path").asText();
        S3Client s3 = Minio.client();
        String id = s3.createMultipartUpload(create -> create.bucket(bucket)
                        .key(key)
                        .contentType(entry.get("type").asText())
                        .contentEncoding(entry.path("encoding").textValue())
                        .metadata(metadata(entry)))
                .uploadId();
        String etag = s3.uploadPart(
                        part -> part.bucket(bucket).key(key).uploadId(id).partNumber(1),
                        RequestBody.fromString(entry.get("text").asText()))
                .eTag();
        s3.completeMultipartUpload(complete -> complete.bucket(bucket)
                .key(key)
                .uploadId(id)
                .multipartUpload(
                        upload -> upload.parts(part -> part.partNumber(1).eTag(etag))));
    }

    private static void restoreInHdfs(DirectStore.InHdfs store, JsonNode entry) throws IOException {
        String path = entry.get("path").asText();
        if (path.endsWith("/")) {
            store.fileSystem().mkdirs(store.path(path));
        } else {
            store.write(path, entry.get("text").asText());
        }
        for (Map.Entry<String, String> attribute : metadata(entry).entrySet()) {
            store.fileSystem()
                    .setXAttr(
                            store.path(path),
                            attribute.getKey(),
                            attribute.getValue().getBytes(UTF_8));
        }
    }

    private static Map<String, String> metadata(JsonNode entry) {
        return entry.path("metadata").properties().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, field -> field.getValue().asText()));
    }

    @Test
    void theAuthFileOpensWithItsRolesAndPrefixes() {
        String[] key = {"Authorization", "Bearer fg_b1a6c87163623597e05fb22dfac241e0a058dca7a1a62a1db960b46d3a565135"};
        try (FencegateServer server = FencegateServer.start(
                new Settings().listen("127.0.0.1:0").locks("memory").authFile(SAMPLES.resolve("auth.json")))) {
            Api api = new Api(server.uri());

            assertThat(api.post("/v1/leases", "{'names':['tables/a']}", key)
                            .expect(201)
                            .json()
                            .get("owner")
                            .asText())
                    .isEqualTo("etl");
            assertThat(api.post("/v1/leases", "{'names':['other']}", key).outcome())
                    .isEqualTo("403 forbidden");
            assertThat(api.post("/v1/leases/revoke", "{'number':1}", key).outcome())
                    .isEqualTo("403 forbidden");
        }
    }
}

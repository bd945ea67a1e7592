package io.fencegate.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;

/** The writer in the metadata of an S3 object. */
@Tag("slow")
class ObjectWriterTest extends HistoryTestBase {
    @Test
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

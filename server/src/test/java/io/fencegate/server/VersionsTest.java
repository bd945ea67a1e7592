package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import io.fencegate.testing.S3Api;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;

/** The history of a versioned bucket, and how a change is undone there. */
@Tag("slow")
class VersionsTest extends HistoryTestBase {
    @Test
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
        assertThat(lines(undeleted)).containsExactly("write 1", "delete cron b", "write etl a 1");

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
    void aRestoredVersionHasItsMd5() {
        serve(DirectStore.Kind.S3.fresh());
        turnVersioningOn();
        Stream.of("one", "two", "six").forEach(text -> change(etl, "a", "PUT", "", text));

        change(
                        etl,
                        "a",
                        "POST",
                        "?restoreVersion="
                                + history("").at("/changes/2/version").asText(),
                        "")
                .expect(200);

        assertThat(S3Api.of(api, etl).get("d/f").header("x-amz-meta-md5chksum")).isEqualTo("+XxdKZQb+xsv2rCHSQargg==");
    }

    @Test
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
    void versionsKeepTheirWritersBeyondWhatThePathRemembers() {
        serve(DirectStore.Kind.S3.fresh());
        turnVersioningOn();
        IntStream.range(0, 23).forEach(i -> change(etl, "job" + i, "PUT", "", "x"));

        assertThat(lines(history("?limit=100")))
                .containsExactlyElementsOf(IntStream.range(0, 23)
                        .mapToObj(i -> "write etl job" + (22 - i) + " 1")
                        .toList());
    }

    private void turnVersioningOn() {
        Minio.client()
                .putBucketVersioning(put -> put.bucket(bucket())
                        .versioningConfiguration(versioning -> versioning.status(BucketVersioningStatus.ENABLED)));
    }
}

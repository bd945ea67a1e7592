package io.fencegate.storage.s3;

import static io.fencegate.storage.explore.OneFileScenario.Op.DELETE;
import static io.fencegate.storage.explore.OneFileScenario.Op.READ;
import static io.fencegate.storage.explore.OneFileScenario.Op.WRITE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.internal.http.Upload;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Body;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.explore.Port;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class MinioEveryStepTest extends S3EveryStepContract {
    private static final String TOO_LATE = "took effect after a newer token had touched";

    @Override
    protected S3Subject subject() {
        return new S3Subject(S3World.Flavor.MINIO);
    }

    @Test
    void itIsCaughtIfRecordedChangesAreNotSettled() {
        assertCaught(
                STALE_READ,
                (port, ids) -> S3Subject.on(
                        new FakeBucket(port, subject().flavor()) {

                            @Override
                            public Optional<Document> get(String key) {
                                return super.get(key)
                                        .map(found -> new Document(
                                                Json.text(Json.read(found.text().getBytes(UTF_8), FenceRecord.class)
                                                        .settled(false)),
                                                found.etag()));
                            }
                        },
                        ids),
                List.of(WRITE),
                List.of(READ));
    }

    /** The record is checked, and the object is then written with a PUT that has If-Match and can arrive at any time. */
    @Test
    void itIsCaughtIfAConditionalPutReplacesTheUpload() {
        assertCaught(
                STALE_READ,
                (port, ids) -> S3Subject.on(
                        new FakeBucket(port, subject().flavor()) {
                            private S3World.Item item;

                            @Override
                            public String createUpload(String key, Replacement replacement, Stamp stamp) {
                                item = new S3World.Item("same bytes", Secrets.digest("same bytes") + "-1", stamp);
                                return "no upload";
                            }

                            @Override
                            public List<String> uploadParts(String key, String uploadId, Body body) {
                                return List.of("part");
                            }

                            @Override
                            public Completion complete(String key, Upload upload) {
                                S3World.Item mine = item;
                                return mine == null
                                        ? Completion.NotDone.NO_SUCH_UPLOAD
                                        : change(
                                                "puts the object",
                                                world -> world.allows(key, upload.condition())
                                                        ? new Port.Effect<>(
                                                                world.withItem(key, mine, ""),
                                                                new Completion.Done(mine.etag()))
                                                        : new Port.Effect<>(world, Completion.NotDone.REJECTED),
                                                null);
                            }
                        },
                        ids),
                List.of(WRITE),
                List.of(READ));
    }

    @Test
    void itIsCaughtIfADeleteHasNoDeadlineAndNoCondition() {
        assertCaught(
                TOO_LATE,
                (port, ids) -> S3Subject.on(
                        new FakeBucket(port, subject().flavor()) {
                            @Override
                            public Outcome sendOnce(String key, Expiring request, Instant signedAt, Duration validFor) {
                                return super.sendOnce(key, new Expiring.Delete(null), signedAt, Duration.ofDays(1));
                            }
                        },
                        ids),
                List.of(DELETE),
                List.of(WRITE));
    }
}

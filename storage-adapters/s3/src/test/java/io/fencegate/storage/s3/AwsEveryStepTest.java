package io.fencegate.storage.s3;

import static io.fencegate.storage.explore.OneFileScenario.Op.WRITE;

import io.fencegate.storage.Stamp;
import io.fencegate.storage.explore.Port;
import io.fencegate.storage.explore.Subject;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class AwsEveryStepTest extends S3EveryStepContract {
    @Override
    protected S3Subject subject() {
        return new S3Subject(true);
    }

    @Test
    void itIsCaughtIfTheUploadIsCreatedBeforeTheRaise() {
        assertCaught(
                "acknowledged but has not taken effect",
                (port, ids) -> S3Subject.on(
                        new FakeBucket(port) {
                            private String early;

                            @Override
                            public Optional<Document> get(String key) {
                                if (early == null) {
                                    early = super.createUpload(
                                            Subject.PATH.value(),
                                            Replacement.NONE,
                                            new Stamp(ids.get(), false, port.operation(), null));
                                }
                                return super.get(key);
                            }

                            /** Takes the early upload's place in the order of starts. */
                            @Override
                            public String createUpload(String key, Replacement replacement, Stamp stamp) {
                                String id = early;
                                return change(
                                        "names its upload",
                                        world -> new Port.Effect<>(
                                                world.withUploads(world.uploads().stream()
                                                        .map(upload ->
                                                                upload.id().equals(id)
                                                                        ? new S3World.Staged(
                                                                                id, key, stamp, "", upload.overtaken())
                                                                        : upload)),
                                                id),
                                        null);
                            }
                        },
                        ids),
                List.of(WRITE),
                List.of(WRITE));
    }
}

package io.fencegate.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.internal.Threads;
import io.fencegate.storage.explore.Port;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Stores that accept a condition and then ignore it are refused. The real MinIO passes in every other test. */
class S3ProbeTest {
    private final Port.Direct<S3World> port = new Port.Direct<>(S3World.empty(true));

    private static void assertRefused(Bucket bucket, String check) {
        assertThatThrownBy(() -> new S3Probe(bucket, passed -> {}).run())
                .hasMessageContaining("cannot be fenced")
                .hasMessageContaining(check);
    }

    @Test
    void aStoreLikeAwsPassesAndHoldsNestedKeys() {
        assertThat(new S3Probe(new FakeBucket(port), passed -> {}).run()).isFalse();
        assertThat(port.world().items()).isEmpty();
    }

    @Test
    void ignoredConditionsAreFound() {
        assertRefused(
                new FakeBucket(port) {
                    @Override
                    public Optional<String> put(String key, String text, String expectedEtag) {
                        return super.put(key, text, get(key).map(Document::etag).orElse(null));
                    }
                },
                "If-None-Match");
    }

    @Test
    void aConditionThatIsCheckedButNotAtomicIsFound() {
        assertRefused(
                new FakeBucket(port) {
                    @Override
                    public Optional<String> put(String key, String text, String expectedEtag) {
                        if (!port.read("checks", world -> world.allows(key, expectedEtag))) {
                            return Optional.empty();
                        }
                        Threads.sleep(Duration.ofMillis(100));
                        return change(
                                "writes", world -> world.withItem(key, null, "").put(key, text, null), null);
                    }
                },
                "racing");
    }

    @Test
    void anUploadThatCanBeCompletedTwiceIsFound() {
        assertRefused(
                new FakeBucket(port) {
                    @Override
                    public Completion complete(String key, Upload upload) {
                        return change(
                                "completes and keeps",
                                world -> {
                                    var effect = world.complete(key, upload);
                                    return new Port.Effect<>(
                                            effect.world().withUploads(world.uploads().stream()), effect.reply());
                                },
                                null);
                    }
                },
                "replayed");
    }

    @Test
    void aSignatureThatNeverExpiresIsFound() {
        assertRefused(
                new FakeBucket(port) {
                    @Override
                    public Deletion deleteOnce(String key, String etag, Instant signedAt, Duration validFor) {
                        return super.deleteOnce(key, etag, signedAt, Duration.ofDays(1));
                    }
                },
                "expired");
    }
}

package io.fencegate.storage.s3;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One small object among Fencegate's own in a bucket, changed only by conditional PUT. It holds a namespace's leases. */
public final class S3Document implements AutoCloseable {
    /** No file path can reach this, at any depth: the leases' prefix can lie below the files' prefix. */
    private static final String LEASES = FilePath.RESERVED + "/leases/";

    private final Bucket bucket;
    private final String key;

    private S3Document(Bucket bucket, String key) {
        this.bucket = bucket;
        this.key = key;
    }

    /** Connects, and refuses a store that fails the probe. */
    public static S3Document forLeases(S3Location location, String namespace, Duration timeout) {
        Bucket bucket = SdkBucket.connect(location, timeout);
        try {
            new S3Probe(bucket, check -> {}).run();
            return new S3Document(bucket, LEASES + namespace + ".json");
        } catch (ProblemException e) {
            bucket.close();
            throw new SetupException("Cannot use " + location, e);
        }
    }

    /** Passes on the ETag, or null if there is no object, and the time by the store's clock. */
    public <T> T look(BiFunction<@Nullable String, Instant, T> result) {
        Bucket.Head head = bucket.head(key);
        return result.apply(head.object() == null ? null : head.object().s3Etag(), head.storeTime());
    }

    /** Passes on the text and its ETag. */
    public <T> Optional<T> read(BiFunction<String, String, T> result) {
        return bucket.get(key).map(document -> result.apply(document.text(), document.etag()));
    }

    public Optional<String> swap(String text, @Nullable String expectedEtag) {
        return bucket.put(key, text, expectedEtag);
    }

    @Override
    public void close() {
        bucket.close();
    }
}

package io.fencegate.storage.s3;

import io.fencegate.common.Blob;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link Blob} in S3, through the same client as the files. */
record S3Blob(Bucket bucket, String key) implements Blob {
    /** Connects, and refuses a store that fails the probe. */
    static S3Blob open(S3Location location, String key, Duration timeout) {
        Bucket bucket = SdkBucket.connect(location, timeout);
        try {
            new S3Probe(bucket, check -> {}).run();
            return new S3Blob(bucket, key);
        } catch (ProblemException e) {
            bucket.close();
            throw new SetupException("Cannot use " + location, e);
        }
    }

    @Override
    public Duration dateLag() {
        return Duration.ofMillis(20);
    }

    @Override
    public Head head() {
        Bucket.Head head = bucket.head(key);
        return new Head(head.object() == null ? null : head.object().s3Etag(), head.storeTime());
    }

    @Override
    public Optional<Content> read() {
        return bucket.get(key).map(document -> new Content(document.text(), document.etag()));
    }

    @Override
    public Optional<String> swap(String text, @Nullable String expectedEtag) {
        return bucket.put(key, text, expectedEtag);
    }

    @Override
    public void close() {
        bucket.close();
    }
}

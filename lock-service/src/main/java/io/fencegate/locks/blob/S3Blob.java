package io.fencegate.locks.blob;

import io.fencegate.storage.s3.S3Document;
import io.fencegate.storage.s3.S3Location;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link Blob} in S3, through the same client and start-up probe as the files. */
public record S3Blob(S3Document document) implements Blob {
    public static Blob open(String url, @Nullable URI endpoint, String namespace, Duration timeout) {
        return new S3Blob(S3Document.forLeases(S3Location.parse(url, endpoint), namespace, timeout));
    }

    @Override
    public Duration dateLag() {
        return Duration.ofMillis(20);
    }

    @Override
    public Look look() {
        return document.look(Look::new);
    }

    @Override
    public Optional<Content> read() {
        return document.read(Content::new);
    }

    @Override
    public Optional<String> swap(String text, @Nullable String expectedEtag) {
        return document.swap(text, expectedEtag);
    }

    @Override
    public void close() {
        document.close();
    }
}

package io.fencegate.storage.s3;

import static io.fencegate.storage.s3.S3Errors.unless;

import io.fencegate.storage.FileInfo;
import io.fencegate.storage.Span;
import io.fencegate.storage.s3.Bucket.Download;
import io.fencegate.storage.s3.Bucket.StoredObject;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** Downloads one object, and gives way to its writers on a store where they wait for readers. */
record ObjectReader(S3Clients clients, String bucket, String key, ObjectMetadata metadata) {
    Optional<Download> open(Span span) {
        return request(span).map(opened -> {
            FileInfo version = opened.object().info();
            Span sent = new Span(span.offset(), Math.min(span.length(), version.size() - span.offset()));
            if (!clients.profile().has(Trait.READS_BLOCK_WRITES) || sent.length() <= YieldingStream.BUFFERED_BYTES) {
                return new Download(opened.object(), opened.content());
            }
            return new Download(
                    opened.object(), new YieldingStream(opened.content(), sent, rest -> resume(version, rest)));
        });
    }

    private record Opened(StoredObject object, AbortingStream content) {}

    private Optional<AbortingStream> resume(FileInfo version, Span rest) {
        Optional<Opened> again = request(rest);
        if (again.isPresent() && !again.get().object().info().etag().equals(version.etag())) {
            again.get().content().abort();
            return Optional.empty();
        }
        return again.map(Opened::content);
    }

    private Optional<Opened> request(Span span) {
        String range = span.equals(Span.ALL) ? null : SdkBucket.range(span);
        Consumer<GetObjectRequest.Builder> get =
                object -> object.bucket(bucket).key(key).range(range);
        return unless(
                List.of("NoSuchKey", "InvalidRange"),
                () -> opened(clients.retrying().getObject(get)));
    }

    private Opened opened(ResponseInputStream<GetObjectResponse> stream) {
        GetObjectResponse found = stream.response();
        String range = found.contentRange();
        long size = range == null ? found.contentLength() : Long.parseLong(range.substring(range.indexOf('/') + 1));
        try {
            StoredObject object =
                    metadata.describe(found.sdkHttpResponse(), size, found.lastModified(), found.metadata());
            return new Opened(object, new AbortingStream(stream, found.contentLength()));
        } catch (RuntimeException e) {
            stream.abort();
            throw e;
        }
    }
}

package io.fencegate.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkPlugin;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** The requests for the old versions of one key. */
record ObjectVersions(S3Client s3, String bucket, String key) {
    /**
     * The SDK sorts versions and delete markers into two lists. That loses their order, which their times cannot give back,
     * because AWS has them in whole seconds. So markers are passed off as versions, and known by having no ETag.
     */
    private static final ExecutionInterceptor MARKERS_AS_VERSIONS = new ExecutionInterceptor() {
        @Override
        public Optional<InputStream> modifyHttpResponseContent(
                Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
            return context.responseBody().map(body -> {
                try (body) {
                    String xml = new String(body.readAllBytes(), UTF_8);
                    return new ByteArrayInputStream(
                            xml.replaceAll("<(/?)DeleteMarker>", "<$1Version>").getBytes(UTF_8));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    };

    List<Bucket.ObjectVersion> list(@Nullable String afterId, int limit) {
        SdkPlugin inOrder = client ->
                client.overrideConfiguration(overrides -> overrides.addExecutionInterceptor(MARKERS_AS_VERSIONS));
        return S3Errors.call(() -> s3.listObjectVersions(list -> list.bucket(bucket)
                        .prefix(key)
                        .keyMarker(afterId == null ? null : key)
                        .versionIdMarker(afterId)
                        .maxKeys(limit)
                        .encodingType(EncodingType.URL)
                        .overrideConfiguration(request -> request.addPlugin(inOrder))))
                .versions()
                .stream()
                .filter(version -> version.key().equals(key))
                .map(version -> new Bucket.ObjectVersion(
                        requireNonNullElse(version.versionId(), "null"),
                        requireNonNullElse(version.eTag(), "").isEmpty(),
                        version.lastModified()))
                .toList();
    }

    /** A malformed id is answered with 400, and that of a delete marker with 405. */
    Optional<Bucket.StoredObject> head(String versionId, ObjectMetadata metadata) {
        return S3Errors.call(() -> {
            try {
                var found = s3.headObject(head -> head.bucket(bucket).key(key).versionId(versionId));
                Bucket.StoredObject object = metadata.describe(
                        found.sdkHttpResponse(), found.contentLength(), found.lastModified(), found.metadata());
                return Optional.of(
                        new Bucket.StoredObject(object.s3Etag(), object.info(), object.protectionHeaders(), versionId));
            } catch (S3Exception e) {
                if (!List.of(400, 404, 405).contains(e.statusCode())) {
                    throw e;
                }
                return Optional.empty();
            }
        });
    }
}

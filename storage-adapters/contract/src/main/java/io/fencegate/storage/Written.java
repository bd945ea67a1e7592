package io.fencegate.storage;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * The result of a write that applied. The ETags are those of {@link FileInfo}.
 *
 * @param s3Headers the {@link S3Headers} that the version is known to have
 */
public record Written(String etag, String listedEtag, boolean created, Digests digests, Map<String, String> s3Headers) {
    /** That of the write which made this version. */
    public static Written of(FileInfo version) {
        return new Written(
                version.etag(),
                version.listedEtag(),
                requireNonNull(version.stamp()).created(),
                version.digests(),
                version.s3Headers());
    }
}

package io.fencegate.storage;

import java.util.Map;

/**
 * The result of a write that applied. The ETags are those of {@link FileInfo}.
 *
 * @param s3Headers the {@link S3Headers} that the version is known to have
 */
public record Written(String etag, String listedEtag, boolean created, Map<String, String> s3Headers) {}

package io.fencegate.storage;

/** The result of a write that applied. The ETags are those of {@link FileInfo}. */
public record Written(String etag, String listedEtag, boolean created) {}

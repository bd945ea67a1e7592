package io.fencegate.storage;

/**
 * The place of a storage root in a bucket. A file's key is the prefix and its path.
 *
 * @param prefix empty, or ending in a slash
 */
public record BucketPrefix(String bucket, String prefix) {}

package io.fencegate.storage;

/** The result of a write that applied. */
public record Written(String etag, boolean created) {}

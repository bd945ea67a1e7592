package io.fencegate.storage;

import org.jspecify.annotations.Nullable;

/**
 * Identifies the write that made a version. It commits with the bytes.
 *
 * @param created whether there was no file before
 * @param receipt lets the gateway recognise a repeat of the request
 */
public record Stamp(
        String writeId, boolean created, @Nullable String receipt) {}

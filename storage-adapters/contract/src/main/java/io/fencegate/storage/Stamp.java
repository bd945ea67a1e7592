package io.fencegate.storage;

import io.fencegate.protocol.WriterInfo;
import org.jspecify.annotations.Nullable;

/**
 * Identifies the write that made a version. It commits with the bytes.
 *
 * @param created whether there was no file before
 * @param receipt lets the gateway recognise a repeat of the request
 * @param writer null in a format that had none
 */
public record Stamp(
        String writeId,
        boolean created,
        @Nullable String receipt,
        @Nullable WriterInfo writer) {}

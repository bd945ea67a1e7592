package io.fencegate.storage;

import io.fencegate.protocol.WriterInfo;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One version of a file.
 *
 * @param etag opaque and unquoted; it changes with every write, even of the same bytes
 * @param listedEtag one that a listing can tell too, and so the one that S3 clients see. On S3 it is the store's own, which
 *     repeats when the bytes do.
 * @param stamp null if the file was not written through Fencegate
 */
public record FileInfo(
        String etag,
        String listedEtag,
        long size,
        Instant modified,
        Attributes attributes,

        @Nullable Stamp stamp) {
    /** Whether the write with this id made this version. */
    public boolean writtenBy(String writeId) {
        return stamp != null && stamp.writeId().equals(writeId);
    }

    /** Null if the file was not written through Fencegate, or before it recorded writers. */
    public @Nullable WriterInfo writer() {
        return stamp == null ? null : stamp.writer();
    }
}

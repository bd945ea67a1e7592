package io.fencegate.storage;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One version of a file.
 *
 * @param etag opaque and unquoted; it changes with every write, even of the same bytes
 * @param stamp null if the file was not written through Fencegate
 */
public record FileInfo(
        String etag,
        long size,
        Instant modified,
        Attributes attributes,

        @Nullable Stamp stamp) {
    /** Whether the write with this id made this version. */
    public boolean writtenBy(String writeId) {
        return stamp != null && stamp.writeId().equals(writeId);
    }
}

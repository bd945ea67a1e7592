package io.fencegate.storage;

import io.fencegate.protocol.WriterInfo;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One version of a file.
 *
 * @param etag opaque and unquoted; it changes with every write, even of the same bytes
 * @param listedEtag one that a listing can tell too, and so the one that S3 clients see. It has one of S3's forms, and may
 *     repeat when the bytes do.
 * @param stamp null if the file was not written through Fencegate
 * @param digests complete only after {@link FileStore#withDigests}, and in a {@link ChangeCondition}
 * @param s3Headers the {@link S3Headers} that the store shows with it
 */
public record FileInfo(
        String etag,
        String listedEtag,
        long size,
        Instant modified,
        Attributes attributes,
        @Nullable Stamp stamp,
        Digests digests,
        Map<String, String> s3Headers) {
    /** One of which no more is known. */
    public FileInfo(
            String etag, String listedEtag, long size, Instant modified, Attributes attributes, @Nullable Stamp stamp) {
        this(etag, listedEtag, size, modified, attributes, stamp, Digests.NONE, Map.of());
    }

    /** The same version, with these digests. */
    public FileInfo with(Digests known) {
        return new FileInfo(etag, listedEtag, size, modified, attributes, stamp, known, s3Headers);
    }

    /** Whether the write with this id made this version. */
    public boolean writtenBy(String writeId) {
        return stamp != null && stamp.writeId().equals(writeId);
    }

    /** Null if the file was not written through Fencegate, or before it recorded writers. */
    public @Nullable WriterInfo writer() {
        return stamp == null ? null : stamp.writer();
    }
}

package io.fencegate.gateway.multipart;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseDigest;
import io.fencegate.storage.AttributeChanges;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An upload that has been begun.
 *
 * @param id sorts by the time at which it was begun
 * @param checksum what its sender has said about its checksums, in the front door's own words
 */
public record MultipartUpload(String id, FilePath path, Instant created, AttributeChanges changes, String checksum) {
    /**
     * What is kept of it. This is a stored format: see {@code docs/formats.md}.
     *
     * @param lease the one whose credentials began it, if any did. Format 1 has none.
     */
    record Manifest(
            int format,
            String path,
            Instant created,
            AttributeChanges changes,
            String checksum,
            @Nullable LeaseDigest lease) {
        static final int FORMAT = 3;
        static final String NAME = "upload.json";
    }
}

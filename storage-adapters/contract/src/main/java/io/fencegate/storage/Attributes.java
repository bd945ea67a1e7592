package io.fencegate.storage;

import io.fencegate.protocol.ContentHeader;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What is stored with a file's bytes and sent with them. {@link FileStore#stageWrite} carries the
 * store's own protections over beside them.
 *
 * @param headers always has a Content-Type
 * @param metadata the user's own entries, with names in lower case
 */
public record Attributes(Map<ContentHeader, String> headers, Map<String, String> metadata) {
    public static final Attributes NONE = new Attributes(Map.of(), Map.of());

    /**
     * The entries in which sync tools note the time, the length or a digest of the bytes: rclone, s3cmd, mc, s5cmd, DataSync,
     * gsutil, B2's tools, S3 Browser, CloudBerry and S3's encryption clients. Kept, they would pass new bytes off as the old.
     */
    private static final Set<String> OF_THE_BYTES = Set.of(
            "mtime",
            "md5chksum",
            "md5",
            "sha1",
            "sha256",
            "s3cmd-attrs",
            "mc-attrs",
            "mm-source-mtime",
            "file-mtime",
            "goog-reserved-file-mtime",
            "src_last_modified_millis",
            "large_file_sha1",
            "s3b-last-modified",
            "cb-modifiedtime",
            "x-amz-unencrypted-content-length",
            "x-amz-unencrypted-content-md5");

    /** Copies the maps, and adds the default Content-Type if there is none. */
    public Attributes {
        Map<ContentHeader, String> withType = new EnumMap<>(Map.of(ContentHeader.TYPE, ContentHeader.DEFAULT_TYPE));
        withType.putAll(headers);
        headers = Collections.unmodifiableMap(withType);
        metadata = Collections.unmodifiableMap(new TreeMap<>(metadata));
    }

    /** Null if the file has no such header. */
    public @Nullable String header(ContentHeader name) {
        return headers.get(name);
    }

    /** Those that still hold once the file has other bytes. */
    public Attributes forOtherBytes() {
        return new Attributes(headers, forOtherBytes(metadata));
    }

    static Map<String, String> forOtherBytes(Map<String, String> metadata) {
        Map<String, String> kept = new HashMap<>(metadata);
        kept.keySet().removeAll(OF_THE_BYTES);
        return kept;
    }
}

package io.fencegate.storage.s3;

import io.fencegate.common.StoredJson;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.Stamp;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A {@link Stamp} as S3 user metadata. This is a stored format: see {@code docs/formats.md}. */
final class ObjectMetadata {
    private static final int FORMAT = 1;
    private static final String FORMAT_KEY = "fencegate-format";
    private static final String WRITE_ID = "fencegate-write";
    private static final String CREATED = "fencegate-created";
    private static final String RECEIPT = "fencegate-receipt";

    private ObjectMetadata() {}

    /** The user's entries, and the stamp. */
    static Map<String, String> of(Attributes attributes, Stamp stamp) {
        Map<String, String> metadata = new HashMap<>(attributes.metadata());
        metadata.put(FORMAT_KEY, Integer.toString(FORMAT));
        metadata.put(WRITE_ID, stamp.writeId());
        metadata.put(CREATED, Boolean.toString(stamp.created()));
        if (stamp.receipt() != null) {
            metadata.put(RECEIPT, stamp.receipt());
        }
        return metadata;
    }

    static Bucket.StoredObject describe(
            String s3Etag,
            long size,
            Instant modified,
            Map<ContentHeader, String> headers,
            Map<String, String> metadata,
            Map<String, String> protectionHeaders) {
        Map<String, String> fields = new HashMap<>();
        metadata.forEach((name, value) -> fields.put(name.toLowerCase(Locale.ROOT), value));
        String format = fields.getOrDefault(FORMAT_KEY, "1");
        if (!format.matches("[0-9]{1,9}")) {
            throw StoredJson.damaged("the object's metadata", FORMAT_KEY + " is not a number");
        }
        StoredJson.requireFormat(Integer.parseInt(format), FORMAT, "the object's metadata");
        String writeId = fields.get(WRITE_ID);
        Stamp stamp = writeId == null
                ? null
                : new Stamp(writeId, Boolean.parseBoolean(fields.get(CREATED)), fields.get(RECEIPT));
        String etag = stamp == null ? Secrets.digest(modified.toString(), s3Etag) : etag(stamp, s3Etag);
        List.of(FORMAT_KEY, WRITE_ID, CREATED, RECEIPT).forEach(fields::remove);
        return new Bucket.StoredObject(
                s3Etag,
                new FileInfo(etag, listedEtag(s3Etag), size, modified, new Attributes(headers, fields), stamp),
                protectionHeaders);
    }

    static String listedEtag(String s3Etag) {
        return s3Etag.replace("\"", "");
    }

    /** Includes the store's ETag, because some tools keep an object's metadata when they change its bytes. */
    static String etag(Stamp stamp, String s3Etag) {
        return Secrets.digest(stamp.writeId(), listedEtag(s3Etag));
    }
}

package io.fencegate.storage.s3;

import io.fencegate.common.StoredJson;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Digests;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.Written;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.SdkHttpResponse;

/** A {@link Stamp} as S3 user metadata. This is a stored format: see {@code docs/formats.md}. */
record ObjectMetadata(WriterCipher cipher) {
    private static final int FORMAT = 2;
    private static final String FORMAT_KEY = "fencegate-format";
    private static final String WRITE_ID = "fencegate-write";
    private static final String CREATED = "fencegate-created";
    private static final String RECEIPT = "fencegate-receipt";

    private static final String WRITER = "fencegate-writer";

    /** S3's limit for names and values together. MinIO counts the prefix of each header too. */
    private static final int MAX_BYTES = 2048;

    static final String PREFIX = "x-amz-meta-";

    /** The user's entries, and the stamp. */
    Map<String, String> of(Attributes attributes, Stamp stamp) {
        Map<String, String> metadata = new HashMap<>(attributes.metadata());
        metadata.put(FORMAT_KEY, Integer.toString(FORMAT));
        metadata.put(WRITE_ID, stamp.writeId());
        metadata.put(CREATED, Boolean.toString(stamp.created()));
        if (stamp.receipt() != null) {
            metadata.put(RECEIPT, stamp.receipt());
        }
        if (stamp.writer() != null) {
            addWriter(stamp.writeId(), stamp.writer(), metadata);
        }
        return metadata;
    }

    /** The writer must not push the user's entries past the limit. So its owner may be cut short, or all of it left to the path's history. */
    private void addWriter(String writeId, WriterInfo writer, Map<String, String> metadata) {
        int room = MAX_BYTES
                - (PREFIX + WRITER).length()
                - metadata.entrySet().stream()
                        .mapToInt(entry -> (PREFIX + entry.getKey() + entry.getValue()).length())
                        .sum();
        String start = writer.key() + ";" + writer.number() + ";" + writer.at().toEpochMilli() + ";";
        int[] owner = writer.owner().codePoints().toArray();
        for (int kept = owner.length; kept >= 0; kept--) {
            String text = start + new String(owner, 0, kept) + (kept < owner.length ? "..." : "");
            if (Text.bytes(text) <= WriterCipher.bytesThatFit(room)) {
                cipher.encrypt(writeId, text).ifPresent(value -> metadata.put(WRITER, value));
                return;
            }
        }
    }

    /** Anyone who can write to the bucket can set it, so what no gateway of this root has encrypted counts as no writer. */
    private @Nullable WriterInfo writerIn(String writeId, String value) {
        return cipher.decrypt(writeId, value)
                .map(text -> text.split(";", 4))
                .map(parts -> new WriterInfo(
                        parts[0], parts[3], Long.parseLong(parts[1]), Instant.ofEpochMilli(Long.parseLong(parts[2]))))
                .orElse(null);
    }

    /** The object that an answer to HEAD or GET is about. */
    Bucket.StoredObject describe(SdkHttpResponse response, long size, Instant modified, Map<String, String> metadata) {
        Map<ContentHeader, String> headers = new EnumMap<>(ContentHeader.class);
        for (ContentHeader header : ContentHeader.values()) {
            response.firstMatchingHeader(header.headerName())
                    .filter(value -> !value.isEmpty())
                    .ifPresent(value -> headers.put(header, value));
        }
        String etag = response.firstMatchingHeader("ETag").orElseThrow();
        return describe(etag, size, modified, headers, metadata, ObjectProtections.shownBy(response));
    }

    Bucket.StoredObject describe(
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
                : new Stamp(
                        writeId,
                        Boolean.parseBoolean(fields.get(CREATED)),
                        fields.get(RECEIPT),
                        writerIn(writeId, fields.getOrDefault(WRITER, "")));
        String etag = stamp == null ? Secrets.digest(modified.toString(), s3Etag) : etag(stamp, s3Etag);
        List.of(FORMAT_KEY, WRITE_ID, CREATED, RECEIPT, WRITER).forEach(fields::remove);
        return new Bucket.StoredObject(
                s3Etag,
                new FileInfo(
                        etag,
                        listedEtag(s3Etag),
                        size,
                        modified,
                        new Attributes(headers, fields),
                        stamp,
                        digestsIn(listedEtag(s3Etag), protectionHeaders),
                        protectionHeaders),
                protectionHeaders,
                null);
    }

    /** The ETag of an object that came in one PUT is its MD5, unless KMS has encrypted it. */
    private static Digests digestsIn(String etag, Map<String, String> shown) {
        return Digests.isLikeMd5(etag) && !Encryption.isKms(shown) ? Digests.of(etag, null) : Digests.NONE;
    }

    static Written written(Stamp stamp, String s3Etag, Digests digests, Replacement replacement) {
        return new Written(
                etag(stamp, s3Etag), listedEtag(s3Etag), stamp.created(), digests, replacement.protections());
    }

    static String listedEtag(String s3Etag) {
        return s3Etag.replace("\"", "");
    }

    /** Includes the store's ETag, because some tools keep an object's metadata when they change its bytes. */
    static String etag(Stamp stamp, String s3Etag) {
        return Secrets.digest(stamp.writeId(), listedEtag(s3Etag));
    }
}

package io.fencegate.storage;

import io.fencegate.protocol.internal.Secrets;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What is known about the bytes of one version. This is a stored format: see {@code docs/formats.md}.
 *
 * @param md5 in hex
 * @param partsEtag the ETag that S3 gives the multipart upload which they came in, if they came in one
 * @param checksum the one that they were sent with
 * @param parts those of that upload, unless there are more than {@link #MOST_PARTS}
 */
public record Digests(
        @Nullable String md5,
        @Nullable String partsEtag,
        @Nullable Checksum checksum,
        @Nullable List<Part> parts) {
    public static final Digests NONE = new Digests(null, null, null, null);

    /** So many fit into an extended attribute on HDFS. */
    public static final int MOST_PARTS = 100;

    private static final Pattern MD5 = Pattern.compile("[0-9a-f]{32}");

    /** The value is in base64. If it is the checksum of the parts' checksums, a dash and their number follow. */
    public record Checksum(String algorithm, String value) {
        /** Whether it is a checksum of the bytes themselves. */
        public boolean ofWholeFile() {
            return !value.contains("-");
        }
    }

    /** One part of a multipart upload. Its checksum has the algorithm of the whole. */
    public record Part(long size, @Nullable String checksum) {}

    /** Those of bytes that came in one piece. */
    public static Digests of(@Nullable String md5, @Nullable Checksum checksum) {
        return new Digests(md5, null, checksum, null);
    }

    /** Those of a copy, which has no parts. */
    public Digests ofCopy() {
        return of(md5, checksum != null && checksum.ofWholeFile() ? checksum : null);
    }

    /** The ETag that S3 itself would give the bytes, if that is known. */
    public Optional<String> s3Etag() {
        return Optional.ofNullable(partsEtag).or(() -> Optional.ofNullable(md5));
    }

    /** Where the part with this number lies, if the parts are known and there is such a one. */
    public Optional<Span> spanOfPart(int number) {
        return Optional.ofNullable(parts)
                .filter(all -> number <= all.size())
                .map(all -> new Span(
                        all.stream().limit(number - 1L).mapToLong(Part::size).sum(),
                        all.get(number - 1).size()));
    }

    /** Whether an ETag without its quotes has the form of an MD5. */
    public static boolean isLikeMd5(String etag) {
        return MD5.matcher(etag).matches();
    }

    /** S3's ETag for an upload whose parts have these. Empty unless all have the form of an MD5. */
    public static Optional<String> etagOfParts(List<String> partEtags) {
        if (!partEtags.stream().allMatch(Digests::isLikeMd5)) {
            return Optional.empty();
        }
        MessageDigest md5 = newMd5();
        partEtags.forEach(etag -> md5.update(HexFormat.of().parseHex(etag)));
        return Optional.of(HexFormat.of().formatHex(md5.digest()) + "-" + partEtags.size());
    }

    /** An ETag for the version with this id. It has the form of an upload's, which no client takes for an MD5. */
    public static String opaqueEtag(String versionId) {
        return Secrets.sha256Hex(versionId).substring(0, 32) + "-1";
    }

    /** An MD5 that has been given no bytes yet. */
    public static MessageDigest newMd5() {
        return Secrets.algorithm("MD5");
    }
}

package io.fencegate.v1;

import static io.fencegate.protocol.ProblemCode.BAD_DIGEST;

import io.fencegate.gateway.ExpectedDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads Content-MD5 (RFC 1864) and Content-Digest (RFC 9530). */
final class DigestHeaders {
    private static final Pattern MEMBER = Pattern.compile("([A-Za-z0-9-]+)=:([^:]*):(;.*)?");
    private static final Map<String, String> ALGORITHMS =
            Map.of("sha-256", "SHA-256", "sha-512", "SHA-512", "sha", "SHA-1", "md5", "MD5");

    private DigestHeaders() {}

    /** A header that names no known algorithm is refused, because its sender would believe that the body was checked. */
    static List<ExpectedDigest> parse(@Nullable String contentMd5, @Nullable String contentDigest) {
        Map<String, ExpectedDigest> digests = new HashMap<>();
        if (contentDigest != null) {
            for (String member : contentDigest.split(",", -1)) {
                Matcher parts = MEMBER.matcher(member.strip());
                if (!parts.matches()) {
                    throw BAD_DIGEST.because("Content-Digest has the form sha-256=:BASE64:, with both colons.");
                }
                String algorithm = ALGORITHMS.get(parts.group(1).toLowerCase(Locale.ROOT));
                if (algorithm != null) {
                    digests.put(algorithm, new ExpectedDigest("Content-Digest", algorithm, parts.group(2)));
                }
            }
            if (digests.isEmpty()) {
                throw BAD_DIGEST.because("Content-Digest needs one of sha-256, sha-512, sha and md5.");
            }
        }
        return Stream.concat(
                        digests.values().stream(),
                        Stream.ofNullable(contentMd5).map(md5 -> new ExpectedDigest("Content-MD5", "MD5", md5)))
                .toList();
    }
}

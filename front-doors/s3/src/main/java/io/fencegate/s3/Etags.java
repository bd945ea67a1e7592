package io.fencegate.s3;

import io.fencegate.gateway.Preconditions;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The ETags that S3 clients see. They check 32 hex digits against the MD5 of the bytes, and those of an encrypted object are
 * not that. A listing cannot tell which they are, so all of them are marked as a multipart upload's.
 */
final class Etags {
    private static final Pattern LIKE_MD5 = Pattern.compile("[0-9A-Fa-f]{32}");
    private static final String MARK = "-1";

    private Etags() {}

    static String shown(String etag) {
        return '"' + etag + (etag.length() == 32 && LIKE_MD5.matcher(etag).matches() ? MARK : "") + '"';
    }

    /** Whether the client, with or without quotes, means that ETag. */
    static boolean names(String sent, String etag) {
        return shown(sent.strip().replace("\"", "")).equals(shown(etag));
    }

    /** The same conditions, which the file's own ETag meets if the one that was shown for it does. */
    static Preconditions unmarked(Preconditions sent) {
        return new Preconditions(
                unmarked(sent.ifMatch()),
                unmarked(sent.ifNoneMatch()),
                sent.ifUnmodifiedSince(),
                sent.ifModifiedSince());
    }

    static @Nullable List<String> unmarked(@Nullable List<String> sent) {
        return sent == null
                ? null
                : sent.stream()
                        .flatMap(etag -> Stream.of(etag, etag.replaceFirst("^(" + LIKE_MD5 + ")" + MARK + "$", "$1")))
                        .toList();
    }
}

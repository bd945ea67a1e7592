package io.fencegate.web;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.Limits;
import io.fencegate.protocol.internal.Text;
import java.util.Locale;

/** The rules for attributes that arrive as headers, and will be sent as headers again. */
public final class StorableHeaders {
    private StorableHeaders() {}

    /** Gives the value, in which each character stands for one byte, or fails with {@code bad-request}. */
    public static String value(String header, String value) {
        String text = textOf(value);
        if (value.length() > Limits.HEADER_VALUE_CHARS
                || !Text.isPlain(text)
                || !bytesOf(text).equals(value)) {
            throw BAD_REQUEST.because(
                    "%s may have at most %d bytes, of UTF-8 without control characters.",
                    header, Limits.HEADER_VALUE_CHARS);
        }
        return value;
    }

    /** The text as a header carries it, with one character for each byte of its UTF-8. */
    public static String bytesOf(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    /** The reverse of {@link #bytesOf}. */
    public static String textOf(String bytes) {
        return new String(bytes.getBytes(ISO_8859_1), UTF_8);
    }

    /** Gives the name of the entry of metadata that follows the prefix, or fails with {@code bad-request}. */
    public static String metadataName(String prefix, String header) {
        String name = header.substring(prefix.length()).toLowerCase(Locale.ROOT);
        if (!name.matches("[\\w!#$%&'*+.^`|~-]+")
                || name.length() > Limits.METADATA_NAME_CHARS
                || name.startsWith("fencegate-")) {
            throw BAD_REQUEST.because(
                    "The name after %s has 1 to %d characters, and does not start with 'fencegate-'.",
                    prefix, Limits.METADATA_NAME_CHARS);
        }
        return name;
    }
}

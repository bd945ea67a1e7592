package io.fencegate.web;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;

import io.fencegate.protocol.Limits;
import java.util.Locale;

/** The rules for attributes that arrive as headers, and will be sent as headers again. */
public final class StorableHeaders {
    private StorableHeaders() {}

    /** Gives the value, or fails with {@code bad-request}. */
    public static String value(String header, String value) {
        if (value.length() > Limits.HEADER_VALUE_CHARS || !value.chars().allMatch(c -> c >= ' ' && c <= '~')) {
            throw BAD_REQUEST.because(
                    "%s may have at most %d characters, all printable ASCII.", header, Limits.HEADER_VALUE_CHARS);
        }
        return value;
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

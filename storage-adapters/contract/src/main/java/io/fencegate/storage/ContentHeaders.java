package io.fencegate.storage;

import org.jspecify.annotations.Nullable;

/** The Content-Type and Content-Encoding that a file is stored with. */
public record ContentHeaders(String type, @Nullable String encoding) {
    public static final ContentHeaders BINARY = new ContentHeaders("application/octet-stream", null);

    public static ContentHeaders of(@Nullable String type, @Nullable String encoding) {
        return new ContentHeaders(
                type == null || type.isEmpty() ? BINARY.type : type,
                encoding == null || encoding.isEmpty() ? null : encoding);
    }
}

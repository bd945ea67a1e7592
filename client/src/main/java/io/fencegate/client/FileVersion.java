package io.fencegate.client;

import java.net.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/** What is known of one version of a file. */
public record FileVersion(
        String etag,
        long size,
        String contentType,
        @Nullable String contentEncoding) {
    static FileVersion of(HttpHeaders headers) {
        return new FileVersion(
                headers.firstValue("ETag").orElse(""),
                headers.firstValueAsLong("Content-Length").orElse(-1),
                headers.firstValue("Content-Type").orElse("application/octet-stream"),
                headers.firstValue("Content-Encoding").orElse(null));
    }
}

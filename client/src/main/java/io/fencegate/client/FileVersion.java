package io.fencegate.client;

import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.protocol.internal.HeaderText;
import io.fencegate.protocol.internal.Urls;
import java.net.http.HttpHeaders;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one version of a file.
 *
 * @param metadata the user's own entries, with names in lower case
 * @param writer null if the file was not written through Fencegate, or before it recorded writers
 */
public record FileVersion(
        String etag,
        long size,
        String contentType,
        @Nullable String contentEncoding,
        @Nullable String cacheControl,
        @Nullable String contentDisposition,
        @Nullable String contentLanguage,
        Map<String, String> metadata,
        @Nullable WriterInfo writer) {
    static FileVersion of(HttpHeaders headers) {
        Function<ContentHeader, Optional<String>> stored =
                header -> headers.firstValue(header.headerName()).map(HeaderText::fromBytes);
        String prefix = Headers.META_PREFIX;
        Map<String, String> metadata = new HashMap<>();
        for (String name : headers.map().keySet()) {
            if (name.regionMatches(true, 0, prefix, 0, prefix.length())) {
                metadata.put(
                        name.substring(prefix.length()).toLowerCase(Locale.ROOT),
                        HeaderText.fromBytes(headers.firstValue(name).orElse("")));
            }
        }
        return new FileVersion(
                headers.firstValue("ETag").orElse(""),
                headers.firstValueAsLong("Content-Length").orElse(-1),
                stored.apply(ContentHeader.TYPE).orElse(ContentHeader.DEFAULT_TYPE),
                stored.apply(ContentHeader.ENCODING).orElse(null),
                stored.apply(ContentHeader.CACHE_CONTROL)
                        .filter(value -> !value.equals(ContentHeader.DEFAULT_CACHE_CONTROL))
                        .orElse(null),
                stored.apply(ContentHeader.DISPOSITION).orElse(null),
                stored.apply(ContentHeader.LANGUAGE).orElse(null),
                Map.copyOf(metadata),
                headers.firstValue(Headers.WRITER_KEY)
                        .map(key -> writer(key, headers))
                        .orElse(null));
    }

    private static WriterInfo writer(String key, HttpHeaders headers) {
        return new WriterInfo(
                key,
                Urls.decode(headers.firstValue(Headers.WRITER_OWNER).orElse("")),
                headers.firstValueAsLong(Headers.WRITER_NUMBER).orElseThrow(),
                Instant.parse(headers.firstValue(Headers.WRITER_TIME).orElseThrow()));
    }
}

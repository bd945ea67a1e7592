package io.fencegate.v1;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.gateway.ByteRange;
import io.fencegate.gateway.ExpectedDigest;
import io.fencegate.gateway.Preconditions;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.Limits;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.fencegate.web.Exchange;
import java.math.BigInteger;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the headers of a request for a file. */
record FileHeaders(Exchange exchange) {
    private static final Pattern RANGE = Pattern.compile("(?i)bytes=\\s*([0-9]*)-([0-9]*)");

    @Nullable
    String idempotencyKey() {
        String key = exchange.header(Headers.IDEMPOTENCY_KEY);
        if (key != null && key.isBlank()) {
            throw BAD_REQUEST.because("The Idempotency-Key header is empty.");
        }
        return key;
    }

    Preconditions conditions() {
        return new Preconditions(
                etags("If-Match", false),
                etags("If-None-Match", true),
                date("If-Unmodified-Since"),
                date("If-Modified-Since"));
    }

    /** Null for anything but a single valid range: RFC 9110 lets a server answer those with the whole file. */
    @Nullable
    ByteRange range() {
        Matcher parts = RANGE.matcher(requireNonNullElse(exchange.header("Range"), ""));
        if (!parts.matches() || (parts.group(1) + parts.group(2)).isEmpty()) {
            return null;
        }
        long first = number(parts.group(1), -1);
        long last = number(parts.group(2), Long.MAX_VALUE);
        return first <= last ? new ByteRange(first, last, etags("If-Range", false)) : null;
    }

    private static long number(String digits, long ifEmpty) {
        return digits.isEmpty()
                ? ifEmpty
                : new BigInteger(digits).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }

    AttributeChanges attributeChanges() {
        if (exchange.header("Content-Range") != null) {
            throw BAD_REQUEST.because("A write replaces the whole file, so it cannot have a Content-Range.");
        }
        Map<ContentHeader, String> headers = new EnumMap<>(ContentHeader.class);
        for (ContentHeader header : ContentHeader.values()) {
            storable(header.headerName()).ifPresent(value -> headers.put(header, value));
        }
        // A browser adds this pair by itself to every conditional request. It speaks of the request, not of the file.
        if ("no-cache".equals(exchange.header("Pragma"))) {
            headers.remove(ContentHeader.CACHE_CONTROL, "no-cache");
        }
        Map<String, String> metadata = new HashMap<>();
        for (String name : exchange.request().getHeaders().getFieldNamesCollection()) {
            if (name.regionMatches(true, 0, Headers.META_PREFIX, 0, Headers.META_PREFIX.length())) {
                metadata.put(metadataName(name), storable(name).orElseThrow());
            }
        }
        return new AttributeChanges(headers, metadata);
    }

    private static String metadataName(String header) {
        String name = header.substring(Headers.META_PREFIX.length()).toLowerCase(Locale.ROOT);
        if (name.isEmpty() || name.length() > Limits.METADATA_NAME_CHARS || name.startsWith("fencegate-")) {
            throw BAD_REQUEST.because(
                    "The name after %s has 1 to %d characters, and does not start with 'fencegate-'.",
                    Headers.META_PREFIX, Limits.METADATA_NAME_CHARS);
        }
        return name;
    }

    /** The body, which fails with {@code bad-digest} if the request has a digest that it does not match. */
    Body body() {
        Body body = exchange.body();
        if (body.length() >= 0 && body.length() <= Limits.SMALL_BODY_BYTES) {
            // The server leaves a small body unread if its buffers are full, so that no stranger's can hold a thread.
            body = new Body.Bytes(body.readUpTo(Limits.SMALL_BODY_BYTES));
        }
        for (ExpectedDigest digest :
                DigestHeaders.parse(exchange.header("Content-MD5"), exchange.header("Content-Digest"))) {
            body = digest.check(body);
        }
        return body;
    }

    /** The quotes are optional, because shells eat them. A weak ETag keeps its prefix, and so matches nothing, unless {@code weakToo}. */
    private @Nullable List<String> etags(String name, boolean weakToo) {
        String value = exchange.header(name);
        return value == null
                ? null
                : Stream.of((weakToo ? value.replace("W/\"", "") : value).split(",", -1))
                        .map(etag -> etag.strip().replace("\"", ""))
                        .toList();
    }

    private Optional<String> storable(String name) {
        String value = exchange.header(name);
        if (value != null
                && (value.length() > Limits.HEADER_VALUE_CHARS || !value.chars().allMatch(c -> c >= ' ' && c <= '~'))) {
            throw BAD_REQUEST.because(
                    "%s may have at most %d characters, all printable ASCII.", name, Limits.HEADER_VALUE_CHARS);
        }
        return Optional.ofNullable(value);
    }

    private @Nullable Instant date(String name) {
        try {
            long millis = exchange.request().getHeaders().getDateField(name);
            return millis < 0 ? null : Instant.ofEpochMilli(millis);
        } catch (IllegalArgumentException ignoredAsRfc9110Says) {
            return null;
        }
    }
}

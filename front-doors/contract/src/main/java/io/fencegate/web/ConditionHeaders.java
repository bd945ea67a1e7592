package io.fencegate.web;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.gateway.ByteRange;
import io.fencegate.gateway.Preconditions;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads conditions and ranges, as RFC 9110 defines them. */
public record ConditionHeaders(Exchange exchange) {
    private static final Pattern RANGE = Pattern.compile("(?i)bytes=\\s*([0-9]*)-([0-9]*)");

    /** Those in the four standard headers, with this text before their names. */
    public Preconditions conditions(String prefix) {
        return new Preconditions(
                etags(prefix + "If-Match", false),
                etags(prefix + "If-None-Match", true),
                date(prefix + "If-Unmodified-Since"),
                date(prefix + "If-Modified-Since"));
    }

    /** Null for anything but a single valid range: RFC 9110 lets a server answer those with the whole file. */
    public @Nullable ByteRange range() {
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

    /** The quotes are optional, because shells eat them. A weak ETag keeps its prefix, and so matches nothing, unless {@code weakToo}. */
    private @Nullable List<String> etags(String name, boolean weakToo) {
        String value = exchange.header(name);
        return value == null
                ? null
                : Stream.of((weakToo ? value.replace("W/\"", "") : value).split(",", -1))
                        .map(etag -> etag.strip().replace("\"", ""))
                        .toList();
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

package io.fencegate.gateway;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.storage.FileInfo;
import io.fencegate.storage.Span;
import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One range of a Range header. {@code first} is -1 for the last {@code last} bytes. */
public record ByteRange(long first, long last, @Nullable String ifRange) {
    private static final Pattern FORM = Pattern.compile("(?i)bytes=\\s*([0-9]*)-([0-9]*)");

    /** Empty for anything but a single valid range: RFC 9110 lets a server answer those with the whole file. */
    public static Optional<ByteRange> parse(@Nullable String header, @Nullable String ifRange) {
        Matcher parts = FORM.matcher(requireNonNullElse(header, ""));
        if (!parts.matches() || (parts.group(1) + parts.group(2)).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new ByteRange(number(parts.group(1), -1), number(parts.group(2), Long.MAX_VALUE), ifRange))
                .filter(range -> range.first <= range.last);
    }

    private static long number(String digits, long ifEmpty) {
        return digits.isEmpty()
                ? ifEmpty
                : new BigInteger(digits).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }

    /** The last bytes of an empty file are the whole file, and no Content-Range can say that. */
    boolean appliesTo(FileInfo file) {
        boolean endOfEmptyFile = first < 0 && last > 0 && file.size() == 0;
        return !endOfEmptyFile && (ifRange == null || Preconditions.lists(ifRange, file));
    }

    /** Empty if the file has none of these bytes. */
    Optional<Span> within(long size) {
        long offset = first < 0 ? Math.max(0, size - last) : first;
        long end = first < 0 ? size : Math.min(last, size - 1) + 1;
        return offset < end ? Optional.of(new Span(offset, end - offset)) : Optional.empty();
    }
}

package io.fencegate.gateway;

import io.fencegate.storage.FileInfo;
import io.fencegate.storage.Span;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The part of a file that a reader wants, from {@code first} to {@code last} inclusive.
 *
 * @param first -1 for the file's final {@code last} bytes
 * @param ifRange unless this is null, a version with another ETag is read whole
 */
public record ByteRange(long first, long last, @Nullable List<String> ifRange) {

    /** The last bytes of an empty file are the whole file, which no range of bytes can express. */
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

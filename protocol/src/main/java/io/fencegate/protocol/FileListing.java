package io.fencegate.protocol;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of files, in the byte order of their paths. There is a cursor if more follow. */
public record FileListing(List<Entry> files, @Nullable String cursor) {
    public record Entry(String path, long size, Instant modified) {}
}

package io.fencegate.protocol;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a listing. Each list is in the byte order of the paths. There is a cursor if more may follow.
 *
 * @param folders with a delimiter, the folders at that level, each with its final slash
 * @param skipped what the store holds there but Fencegate cannot serve: links, and names that are no valid paths
 */
public record FileListing(
        List<Entry> files,
        List<String> folders,
        List<String> skipped,
        @Nullable String cursor) {
    public static final FileListing EMPTY = new FileListing(List.of(), List.of(), List.of(), null);

    /**
     * One file, with its size in bytes and the time of its last change by the store's clock.
     *
     * @param writer only in a local folder, because the listings of other stores cannot tell
     */
    public record Entry(
            String path,
            long size,
            Instant modified,
            @Nullable WriterInfo writer) {}
}

package io.fencegate.storage;

import io.fencegate.protocol.WriterInfo;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a listing. Each list is in the byte order of the paths. There is a cursor if more may follow.
 *
 * @param folders with a delimiter, the folders at that level, each with its final slash
 * @param unservable what the store holds there but Fencegate cannot serve: links, and names that are no valid paths
 */
public record ListPage(
        List<Entry> files,
        List<String> folders,
        List<Entry> unservable,
        @Nullable String cursor) {
    public static final ListPage EMPTY = new ListPage(List.of(), List.of(), List.of(), null);

    /**
     * One file, with the time of its last change by the store's clock.
     *
     * @param listedEtag as in {@link FileInfo}. It may be empty unless the request is {@linkplain ListRequest#forS3 for S3}.
     * @param writer null unless the store's listing can tell
     * @param storageClass null unless the store has such classes
     */
    public record Entry(
            String path,
            long size,
            Instant modified,
            String listedEtag,
            @Nullable WriterInfo writer,
            @Nullable String storageClass) {
        /** One of which no more is known. */
        public Entry(String path, long size, Instant modified, String listedEtag) {
            this(path, size, modified, listedEtag, null, null);
        }

        /** Something that has only a name. */
        public static Entry named(String path) {
            return new Entry(path, 0, Instant.EPOCH, "");
        }
    }

    /** The names of the {@link #unservable} entries. */
    public List<String> skipped() {
        return unservable.stream().map(Entry::path).toList();
    }
}

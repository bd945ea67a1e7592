package io.fencegate.storage;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.WriterInfo;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The latest changes of one path, oldest first. It is kept with the path's fence, and decides nothing about the file.
 * This is a stored format: see {@code docs/formats.md}.
 *
 * <p>A change is saved here as pending before it commits. Whoever next looks at the file {@linkplain #upTo finds out}
 * how it ended, so a gateway that dies after its commit loses no entry.
 */
public record ChangeLog(List<Entry> entries, @Nullable Entry pending) {
    public static final ChangeLog EMPTY = new ChangeLog(List.of(), null);

    /** Enough to tell who else took part, and few enough to keep the log small. */
    public static final int OTHER_KEYS = 5;

    /**
     * One change. Its other components are those of {@link FileHistory.Change}.
     *
     * @param file the {@linkplain #idOf id} of the version that it made or, for a delete, removed
     * @param at only if there is no writer
     */
    public record Entry(
            ChangeType type,
            String file,
            @Nullable WriterInfo writer,
            @Nullable Instant at,
            @Nullable List<String> otherKeys,
            @Nullable Long size,
            @Nullable Boolean unconfirmed) {
        /** Whether it left no file. */
        public boolean isDelete() {
            return type == ChangeType.DELETE;
        }

        private boolean made(FileInfo version) {
            return !isDelete() && file.equals(idOf(version)) && (size == null || size == version.size());
        }

        private Entry seenAs(FileInfo version) {
            return new Entry(type, file, writer, at, otherKeys, version.size(), null);
        }

        private Entry doubted(boolean doubt) {
            return new Entry(type, file, writer, at, otherKeys, size, doubt ? true : null);
        }

        /** As it is shown. */
        public FileHistory.Change change() {
            return new FileHistory.Change(
                    type,
                    writer == null ? at : writer.at(),
                    writer,
                    requireNonNullElse(otherKeys, List.of()),
                    size,
                    null,
                    unconfirmed != null);
        }
    }

    /** The write id of a version or, if it has none, its ETag. */
    public static String idOf(FileInfo version) {
        Stamp stamp = version.stamp();
        return stamp == null ? version.etag() : stamp.writeId();
    }

    /**
     * The log of a path whose file is now this one or, for null, none. The pending change has been decided, and a change
     * that went around the gateway has an entry without a writer.
     */
    public ChangeLog upTo(@Nullable FileInfo current) {
        ChangeLog decided = decided(current);
        Entry last = decided.last();
        if (current == null) {
            // A write that is under way does not show that there was a file.
            boolean existed = decided.newestFirst().stream()
                    .filter(entry -> entry.isDelete() || entry.unconfirmed() == null)
                    .findFirst()
                    .filter(entry -> !entry.isDelete())
                    .isPresent();
            return last == null || !existed
                    ? decided
                    : decided.plus(new Entry(ChangeType.DELETE, last.file(), null, null, null, null, null));
        }
        if (last != null && last.made(current)) {
            return new ChangeLog(decided.entries.subList(0, decided.entries.size() - 1), null)
                    .plus(last.seenAs(current));
        }
        if (decided.newestFirst().stream()
                .filter(entry -> entry.unconfirmed() == null)
                .limit(1)
                .anyMatch(certain -> certain.made(current))) {
            return decided;
        }
        // Some tools copy a stamp along with a file, so it counts only where the log knows nothing at all.
        WriterInfo writer = last == null ? current.writer() : null;
        return decided.plus(new Entry(
                ChangeType.WRITE,
                idOf(current),
                writer,
                writer == null ? current.modified() : null,
                null,
                current.size(),
                null));
    }

    /** The log of a path that has changed since its file was looked at, so that the file proves nothing. */
    public ChangeLog whileChanging() {
        return pending == null ? this : plus(pending.doubted(true));
    }

    /** Whether the pending change would have left this file or, for null, none. */
    public boolean isPendingResult(@Nullable FileInfo current) {
        return pending != null && (current == null ? pending.isDelete() : pending.made(current));
    }

    private ChangeLog decided(@Nullable FileInfo current) {
        if (pending != null && isPendingResult(current)) {
            return plus(pending);
        }
        // Even the old file proves nothing, because someone may have put it back.
        return whileChanging();
    }

    /** The log to save before a write commits. The size is negative if it is not known yet. */
    public ChangeLog beforeWrite(@Nullable FileInfo replaced, Attribution by, String writeId, long size) {
        return upTo(replaced).withPending(by, writeId, size < 0 ? null : size);
    }

    /** The log to save before a delete commits. */
    public ChangeLog beforeDelete(FileInfo removed, Attribution by) {
        return upTo(removed).withPending(by, idOf(removed), null);
    }

    private ChangeLog withPending(Attribution by, String file, @Nullable Long size) {
        return new ChangeLog(
                entries,
                new Entry(
                        by.type(),
                        file,
                        by.writer(),
                        null,
                        by.otherKeys().isEmpty() ? null : by.otherKeys(),
                        size,
                        null));
    }

    /** For a store that knows that the pending change has applied. */
    public ChangeLog applied() {
        return pending == null ? this : plus(pending.doubted(false));
    }

    /** For a store that has looked for the result of the pending change, and not found it. It may have been overwritten. */
    public ChangeLog notFound() {
        return pending == null ? this : new ChangeLog(entries, pending.doubted(true));
    }

    /** For a store that knows that the pending change has not applied. */
    public ChangeLog withoutPending() {
        return new ChangeLog(entries, null);
    }

    private @Nullable Entry last() {
        return entries.isEmpty() ? null : entries.get(entries.size() - 1);
    }

    private ChangeLog plus(Entry entry) {
        return new ChangeLog(
                Stream.concat(
                                entries.stream().skip(Math.max(0, entries.size() + 1 - FileHistory.REMEMBERED)),
                                Stream.of(entry))
                        .toList(),
                null);
    }

    /** The entries, newest first. */
    public List<Entry> newestFirst() {
        List<Entry> reversed = new ArrayList<>(entries);
        Collections.reverse(reversed);
        return reversed;
    }

    /** The whole history of a path that has no versions, for this reason. */
    public FileHistory history(String noVersions) {
        return new FileHistory(newestFirst().stream().map(Entry::change).toList(), noVersions, null);
    }
}

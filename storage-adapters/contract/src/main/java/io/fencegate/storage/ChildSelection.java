package io.fencegate.storage;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Text;
import java.time.Instant;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Picks the first few children of one folder that follow a position. Children are ordered by their <i>key</i>: the
 * name, with a slash if it is a folder's. So {@code logs-old/} comes before {@code logs/}, as on S3.
 */
public final class ChildSelection {
    /** A link or a special file is {@code OTHER}. */
    public enum Kind {
        FILE,
        FOLDER,
        OTHER
    }

    /** One entry of a folder. The size, the time and the ETag matter only for a file. */
    public record Child(String name, Kind kind, long size, Instant modified, String listedEtag) {
        String key() {
            return kind == Kind.FOLDER ? name + "/" : name;
        }
    }

    private final String prefix;
    private final String after;
    private final int limit;
    private final boolean marked;
    private final NavigableMap<String, Child> first = new TreeMap<>(Text.BYTE_ORDER);
    private @Nullable Child marker;

    /**
     * Picks from the root, which has no marker, or from a folder below it.
     *
     * @param marked whether the folder can have a marker. That is kept apart from the children, because its key comes before theirs.
     */
    ChildSelection(String prefix, String after, int limit, boolean marked) {
        this.marked = marked;

        this.prefix = prefix;
        this.after = after;
        this.limit = limit;
    }

    /** Only names that start with this are wanted. */
    public String prefix() {
        return prefix;
    }

    /** Only keys that follow this are wanted. */
    public String after() {
        return after;
    }

    /** Takes a child in, if it is among the first. Children may come in any order, and more than once. */
    public void offer(Child child) {
        if (marked && child.kind() == Kind.FILE && child.name().equals(FilePath.MARKER)) {
            marker = child;
        } else if (child.name().startsWith(prefix) && follows(child.key(), after)) {
            first.put(child.key(), child);
            if (first.size() > limit) {
                first.pollLastEntry();
            }
        }
    }

    /** Whether no child is wanted that has this name or a later one. */
    public boolean endsBefore(String name) {
        boolean awaitsMarker = prefix.isEmpty() && after.isEmpty() && !follows(name, FilePath.MARKER);
        return (first.size() == limit && follows(name, first.lastKey()) && !awaitsMarker)
                || (follows(name, prefix) && !name.startsWith(prefix));
    }

    /** Sure to be found only by a selection from the folder's beginning. */
    Optional<Child> marker() {
        return Optional.ofNullable(marker);
    }

    Collection<Child> children() {
        return first.values();
    }

    private static boolean follows(String text, String other) {
        return Text.BYTE_ORDER.compare(text, other) > 0;
    }
}

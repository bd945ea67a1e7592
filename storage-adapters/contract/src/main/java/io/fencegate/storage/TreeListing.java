package io.fencegate.storage;

import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Lists a store that has real folders as S3 would: flat, by prefix and in byte order, with memory for one page. */
public final class TreeListing {
    /** A file or a folder. */
    public record Child(String name, boolean folder, long size, Instant modified) {
        private String sortKey() {
            return folder ? name + "/" : name;
        }
    }

    /** Reads one folder. */
    public interface Folders {
        /**
         * Visits the files and folders, in any order. A missing folder has none.
         *
         * @param folder empty for the root, and otherwise a valid path with a final slash
         * @param wanted names that fail it may be passed over without a closer look
         */
        void forEachChild(String folder, Predicate<String> wanted, Consumer<Child> visitor);
    }

    private final Folders folders;
    private final String prefix;
    private final int limit;
    private final List<FileListing.Entry> found = new ArrayList<>();

    private TreeListing(Folders folders, String prefix, int limit) {
        this.folders = folders;
        this.prefix = prefix;
        this.limit = limit;
    }

    public static List<FileListing.Entry> list(Folders folders, String prefix, String after, int limit) {
        TreeListing listing = new TreeListing(folders, prefix, limit);
        listing.walk(prefix.substring(0, prefix.lastIndexOf('/') + 1), after);
        return listing.found;
    }

    private void walk(String folder, String after) {
        if (!folder.isEmpty()
                && FilePath.ifValid(folder.substring(0, folder.length() - 1)).isEmpty()) {
            return;
        }
        String done = "";
        NavigableMap<String, Child> batch;
        do {
            batch = firstChildren(folder, after, done);
            for (Child child : batch.values()) {
                String path = folder + child.sortKey();
                if (child.folder()) {
                    walk(path, after);
                } else if (FilePath.ifValid(path).isPresent()) {
                    found.add(new FileListing.Entry(path, child.size(), child.modified()));
                }
                if (found.size() == limit) {
                    return;
                }
                done = child.sortKey();
            }
        } while (batch.size() == limit);
    }

    /** The first {@code limit} children that sort after {@code done} and can hold a match. */
    private NavigableMap<String, Child> firstChildren(String folder, String after, String done) {
        NavigableMap<String, Child> first = new TreeMap<>(Text.BYTE_ORDER);
        Predicate<String> inRange = key -> (folder + key).startsWith(prefix)
                && follows(key, done)
                && (follows(folder + key, after) || (key.endsWith("/") && after.startsWith(folder + key)));
        Predicate<String> wanted = name -> (inRange.test(name) || inRange.test(name + "/"))
                && (first.size() < limit || follows(first.lastKey(), name));
        folders.forEachChild(folder, wanted, child -> {
            if (inRange.test(child.sortKey())) {
                first.put(child.sortKey(), child);
            }
            if (first.size() > limit) {
                first.pollLastEntry();
            }
        });
        return first;
    }

    private static boolean follows(String text, String other) {
        return Text.BYTE_ORDER.compare(text, other) > 0;
    }
}

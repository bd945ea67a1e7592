package io.fencegate.storage;

import io.fencegate.common.StateFolder;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.FilePath;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects one page of a listing, and leaves Fencegate's own state out of it. */
public final class PageBuilder {
    private final List<FileListing.Entry> files = new ArrayList<>();
    private final List<String> folders = new ArrayList<>();
    private final List<String> skipped = new ArrayList<>();

    /** Adds a file. One whose name is no valid path is added as skipped. */
    public void addFile(FileListing.Entry file) {
        if (FilePath.ifValid(file.path()).isEmpty()) {
            addSkipped(file.path());
        } else if (!StateFolder.holds(file.path())) {
            files.add(file);
        }
    }

    /** Adds a folder, with its final slash. One whose name is no valid path is added as skipped. */
    public void addFolder(String folder) {
        if (!isValidFolder(folder)) {
            addSkipped(folder);
        } else if (!StateFolder.holds(folder)) {
            folders.add(folder);
        }
    }

    /** Names something that Fencegate cannot serve, such as a link. */
    public void addSkipped(String name) {
        if (!StateFolder.holds(name)) {
            skipped.add(name);
        }
    }

    /** Adds the entries of a page that was built before. */
    public void addAll(FileListing page) {
        files.addAll(page.files());
        folders.addAll(page.folders());
        skipped.addAll(page.skipped());
    }

    static boolean isValidFolder(String folder) {
        return FilePath.ifValid(folder.substring(0, folder.length() - 1)).isPresent();
    }

    /** Files, folders and skipped names together. */
    public int size() {
        return files.size() + folders.size() + skipped.size();
    }

    /** The page. The cursor is null if nothing follows. */
    public FileListing build(@Nullable String cursor) {
        return new FileListing(List.copyOf(files), List.copyOf(folders), List.copyOf(skipped), cursor);
    }
}

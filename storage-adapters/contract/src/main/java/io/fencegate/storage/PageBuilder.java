package io.fencegate.storage;

import io.fencegate.common.StateFolder;
import io.fencegate.protocol.FilePath;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects one page of a listing, and leaves Fencegate's own state out of it. */
public final class PageBuilder {
    private final List<ListPage.Entry> files = new ArrayList<>();
    private final List<String> folders = new ArrayList<>();
    private final List<ListPage.Entry> skipped = new ArrayList<>();

    /** Adds a file by its {@linkplain FilePath#key key}. One that stands for no valid path is added as skipped. */
    public void addFile(ListPage.Entry file) {
        if (FilePath.ofKey(file.path()).isEmpty()) {
            addSkipped(file);
        } else if (!StateFolder.holds(file.path())) {
            files.add(file);
        }
    }

    /** Adds the marker of a folder, if the request is for those. Other listings must not lack its bytes in silence, if it has any. */
    public void addMarker(ListPage.Entry marker, ListRequest request) {
        if (request.forS3()) {
            addFile(marker);
        } else if (marker.size() > 0) {
            addSkipped(marker);
        }
    }

    /** Adds a folder, with its final slash. One whose name is no valid path is added as skipped. */
    public void addFolder(String folder) {
        if (!isValidFolder(folder)) {
            addSkipped(ListPage.Entry.named(folder));
        } else if (!StateFolder.holds(folder)) {
            folders.add(folder);
        }
    }

    /** Names something that Fencegate cannot serve, such as a link. */
    public void addSkipped(ListPage.Entry entry) {
        if (!StateFolder.holds(entry.path())) {
            skipped.add(entry);
        }
    }

    /** Adds the entries of a page that was built before. */
    public void addAll(ListPage page) {
        files.addAll(page.files());
        folders.addAll(page.folders());
        skipped.addAll(page.unservable());
    }

    /** Whether the name, which has a final slash, is that of a folder that can hold files. */
    public static boolean isValidFolder(String folder) {
        return FilePath.ifValid(folder.substring(0, folder.length() - 1)).isPresent();
    }

    /** Files, folders and skipped names together. */
    public int size() {
        return files.size() + folders.size() + skipped.size();
    }

    /** The page. The cursor is null if nothing follows. */
    public ListPage build(@Nullable String cursor) {
        return new ListPage(List.copyOf(files), List.copyOf(folders), List.copyOf(skipped), cursor);
    }
}

package io.fencegate.storage;

import io.fencegate.common.Cursors;
import io.fencegate.common.StateFolder;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.ChildSelection.Child;
import io.fencegate.storage.ChildSelection.Kind;

/** Lists a store that has real folders as S3 would: by prefix, in byte order, and without folders that hold neither a file nor a marker. */
public final class TreeListing {
    /** Reads folders. */
    public interface Folders {
        /**
         * Offers the selection every child that it may want. A missing folder has none.
         *
         * @param folder empty for the root, and otherwise a valid path with a final slash
         * @param listingId the same for all pages of one listing
         */
        void scan(String folder, ChildSelection selection, String listingId);
    }

    private final Folders folders;
    private final ListRequest request;
    private final String listingId;
    private final PageBuilder page = new PageBuilder();
    private final String start;
    private String last = "";

    /** The page follows the name {@code start}. */
    private TreeListing(Folders folders, ListRequest request, String listingId, String start) {
        this.start = start;
        this.folders = folders;
        this.request = request;
        this.listingId = listingId;
    }

    /** A cursor is the listing's id, a line break, and the last path given. */
    public static ListPage list(Folders folders, ListRequest request) {
        if (request.startsPastTheEnd()) {
            return ListPage.EMPTY;
        }
        String[] cursor = (request.cursor().isEmpty() ? Secrets.random() + "\n" + request.start() : request.cursor())
                .split("\n", 2);
        if (cursor.length < 2 || !(cursor[1].isEmpty() || cursor[1].startsWith(request.prefix()))) {
            throw Cursors.invalid();
        }
        TreeListing listing = new TreeListing(folders, request, cursor[0], cursor[1]);
        int name = request.prefix().lastIndexOf('/') + 1;
        boolean more = listing.walk(
                request.prefix().substring(0, name),
                request.prefix().substring(name),
                cursor[1].isEmpty() ? "" : cursor[1].substring(name));
        return listing.page.build(more ? cursor[0] + "\n" + listing.last : null);
    }

    /** Adds what follows {@code after}, which is relative to the folder. True if there is more than the page holds. */
    private boolean walk(String folder, String prefix, String after) {
        if (!folder.isEmpty() && (!PageBuilder.isValidFolder(folder) || StateFolder.holds(folder))) {
            return false;
        }
        int below = after.indexOf('/') + 1;
        String done = below == 0 ? after : after.substring(0, below);
        if (below > 0 && !request.delimited() && walk(folder + done, "", after.substring(below))) {
            return true;
        }
        // Empty folders take a place in a batch and none in the page, so batches grow.
        for (int batch = request.limit() - page.size() + 1; ; batch = Math.min(2 * batch, Limits.PAGE_SIZE)) {
            ChildSelection selection = new ChildSelection(prefix, done, batch, !folder.isEmpty());
            folders.scan(folder, selection, listingId);
            Child marker = selection.marker().orElse(null);
            if (marker != null
                    && prefix.isEmpty()
                    && done.isEmpty()
                    && !folder.equals(start)
                    && visitMarker(folder, marker)) {
                return true;
            }
            for (Child child : selection.children()) {
                done = child.key();
                if (visit(folder + done, child)) {
                    return true;
                }
            }
            if (selection.children().size() < batch) {
                return false;
            }
        }
    }

    private boolean visitMarker(String folder, Child marker) {
        if (page.size() == request.limit()) {
            return true;
        }
        page.addMarker(new ListPage.Entry(folder, marker.size(), marker.modified(), marker.listedEtag()), request);
        last = folder;
        return false;
    }

    private boolean visit(String path, Child child) {
        if (StateFolder.holds(path)) {
            return false;
        }
        boolean isFolder = child.kind() == Kind.FOLDER;
        if (isFolder && PageBuilder.isValidFolder(path)) {
            if (!request.delimited()) {
                return walk(path, "", "");
            }
            if (!holdsAnything(path)) {
                return false;
            }
        }
        if (page.size() == request.limit()) {
            return true;
        }
        var entry = new ListPage.Entry(path, child.size(), child.modified(), child.listedEtag());
        switch (child.kind()) {
            case FILE -> page.addFile(entry);
            case FOLDER -> page.addFolder(path);
            case OTHER -> page.addSkipped(entry);
        }
        last = path;
        return false;
    }

    /** A folder that cannot be read is shown, so that only its own listing fails. */
    private boolean holdsAnything(String folder) {
        try {
            return new TreeListing(folders, new ListRequest(folder, false, "", 0), listingId, "").walk(folder, "", "");
        } catch (StoreRefusedException closed) {
            return true;
        }
    }
}

package io.fencegate.storage.local;

import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.ChildSelection;
import io.fencegate.storage.ChildSelection.Child;
import io.fencegate.storage.ChildSelection.Kind;
import io.fencegate.storage.Failures;
import io.fencegate.storage.TreeListing;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;

/** Reads folders for a listing. It goes through the names in order, and looks only at those that the page needs. */
record FolderScanner(FileTree files, SortedNames sortedNames) implements TreeListing.Folders {
    @Override
    public void scan(String path, ChildSelection selection, String listingId) {
        try {
            Optional<Path> folder = files.folder(path);
            if (folder.isPresent()) {
                offerFoldersThatSortLate(folder.get(), selection);
                offerLaterNames(new SortedNames.Key(listingId, folder.get(), selection.prefix()), selection);
            }
        } catch (NoSuchFileException | NotDirectoryException removedMeanwhile) {
            // It has no children.
        } catch (IOException e) {
            // The file system's own folder is closed to all but root, and holds none of the user's files.
            if (!(e instanceof AccessDeniedException && ("/" + path).endsWith("/lost+found/"))) {
                throw Disk.failure(e);
            }
        }
    }

    /** The name {@code logs} comes before {@code logs-old}, but the folder {@code logs/} comes after it. */
    private static void offerFoldersThatSortLate(Path folder, ChildSelection selection) throws IOException {
        String after = selection.after();
        for (int end = 1; end <= after.length(); end++) {
            String name = after.substring(0, end);
            if ((end == after.length() || after.charAt(end) < '/')
                    && !name.endsWith("/")
                    && !name.matches("\\.\\.?")
                    && Text.bytes(name) <= Failures.SEGMENT_BYTES) {
                existingChild(folder, name).ifPresent(selection::offer);
            }
        }
    }

    private void offerLaterNames(SortedNames.Key key, ChildSelection selection) throws IOException {
        String done = selection.after();
        SortedNames.Window window;
        do {
            window = sortedNames.take(key, done);
            for (String name : window.namesAfter(done)) {
                if (selection.endsBefore(name)) {
                    sortedNames.keep(key, window);
                    return;
                }
                existingChild(key.folder(), name).or(() -> undecodable(name)).ifPresent(selection::offer);
                done = name;
            }
        } while (!window.complete());
    }

    private static Optional<Child> existingChild(Path folder, String name) throws IOException {
        try {
            return Disk.attributes(folder.resolve(name))
                    .map(found -> new Child(
                            name,
                            found.isDirectory() ? Kind.FOLDER : found.isRegularFile() ? Kind.FILE : Kind.OTHER,
                            found.size(),
                            found.lastModifiedTime().toInstant(),
                            ""));
        } catch (InvalidPathException notInThisLocale) {
            return Optional.empty();
        }
    }

    /** Java reads a byte that is not UTF-8 as U+FFFD, and the name then leads nowhere. */
    private static Optional<Child> undecodable(String name) {
        return Optional.of(new Child(name, Kind.OTHER, 0, Instant.EPOCH, ""))
                .filter(child -> name.indexOf('\uFFFD') >= 0);
    }
}

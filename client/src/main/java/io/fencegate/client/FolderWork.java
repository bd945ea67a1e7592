package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;

import io.fencegate.internal.Parallel;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.FilePath;
import java.util.Iterator;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Does something to each file and marker of a folder's fenced listing, several at a time. The folder's final slash may be left out. */
record FolderWork(Lease lease, String folder) {
    private static final int AT_ONCE = 8;

    FolderWork {
        folder = withSlash(folder);
    }

    private static String withSlash(String folder) {
        return folder.isEmpty() || folder.endsWith("/") ? folder : folder + "/";
    }

    /** The action also gets the file's path below the target. */
    long into(String target, BiConsumer<FileListing.Entry, String> action) {
        String to = withSlash(target);
        if (to.startsWith(folder) || folder.startsWith(to)) {
            throw new FencegateException(
                    BAD_REQUEST,
                    "'%s' and '%s' overlap, so files would overwrite others that are still to be read."
                            .formatted(folder, to),
                    null);
        }
        return forEach(file -> action.accept(file, to + file.path().substring(folder.length())));
    }

    /** Counts the files alone. */
    long forEach(Consumer<FileListing.Entry> action) {
        long count = 0;
        String skipped = null;
        for (Iterator<FileListing> pages = lease.listWithMarkers(folder).iterator(); pages.hasNext(); ) {
            FileListing page = pages.next();
            skipped = page.skipped().isEmpty() ? skipped : page.skipped().get(0);
            Parallel.forEach(page.files().iterator(), AT_ONCE, OutcomeUnknownException.class, action);
            count += page.files().stream()
                    .filter(file -> !new FilePath(file.path()).isMarker())
                    .count();
        }
        if (skipped != null) {
            throw new FencegateException(
                    BAD_PATH,
                    "%d files were done, but not links and names that are no valid paths, such as '%s'."
                            .formatted(count, skipped),
                    null);
        }
        return count;
    }
}

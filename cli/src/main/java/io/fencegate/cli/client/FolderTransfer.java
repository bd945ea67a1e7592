package io.fencegate.cli.client;

import io.fencegate.cli.terminal.Messages;
import io.fencegate.client.Fencegate;
import io.fencegate.client.FencegateException;
import io.fencegate.client.LeaseLostException;
import io.fencegate.client.OutcomeUnknownException;
import io.fencegate.client.UnavailableException;
import io.fencegate.internal.Parallel;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Text;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** A command on many files. It works on several at a time, shows progress on a terminal, and names each one that it leaves out. */
final class FolderTransfer {
    private static final int AT_ONCE = 8;

    /** The work on one file. */
    interface Step<T> {
        void run(T file) throws IOException;
    }

    private final long start = System.nanoTime();
    private final Set<String> unfinished = new ConcurrentSkipListSet<>();
    private long drawn = start;
    private long files;
    private long bytes;
    private boolean anyLeftOut;

    /** Whether the name, which has its final slash, is marked as a folder or has anything below it. */
    static boolean isFolder(Fencegate fencegate, String folder) {
        return fencegate.listWithMarkers(folder).anyMatch(page -> !page.files().isEmpty());
    }

    synchronized void leaveOut(String name, String reason) {
        anyLeftOut = true;
        erase();
        Messages.report("Left out '" + name + "': " + reason);
    }

    /** Names the files that {@link #each} has not finished. */
    void leaveOutUnfinished(String reason) {
        List.copyOf(unfinished).forEach(name -> leaveOut(name, reason));
    }

    /** Works on each file of a listing, and leaves out what that has skipped. Says whether there was a file. */
    boolean eachListed(Stream<FileListing> pages, Step<FileListing.Entry> step) {
        boolean found = false;
        for (Iterator<FileListing> each = pages.iterator(); each.hasNext(); ) {
            FileListing page = each.next();
            page.skipped().forEach(name -> leaveOut(name, "it is a link, or its name is no valid path."));
            each(page.files(), FileListing.Entry::path, step);
            found |= !page.files().isEmpty();
        }
        return found;
    }

    /** A failure of one file leaves that out. One that would hit every other file too is thrown. */
    <T> void each(List<T> all, Function<T, String> name, Step<T> step) {
        all.stream().map(name).forEach(unfinished::add);
        try {
            Parallel.forEach(all.iterator(), AT_ONCE, OutcomeUnknownException.class, file -> {
                try {
                    step.run(file);
                    progress(1, 0);
                } catch (LeaseLostException | UnavailableException | OutcomeUnknownException e) {
                    throw e;
                } catch (FencegateException | ProblemException | IllegalArgumentException e) {
                    leaveOut(name.apply(file), String.valueOf(e.getMessage()));
                } catch (IOException | UncheckedIOException e) {
                    leaveOut(name.apply(file), Text.rootMessage(e));
                }
                unfinished.remove(name.apply(file));
            });
        } finally {
            erase();
        }
    }

    /** The same bytes, counted as they pass. */
    InputStream counted(InputStream content) {
        return new FilterInputStream(content) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int count = super.read(buffer, offset, length);
                progress(0, Math.max(count, 0));
                return count;
            }
        };
    }

    synchronized void progress(int moreFiles, long moreBytes) {
        files += moreFiles;
        bytes += moreBytes;
        long now = System.nanoTime();
        if (Progress.ON_TERMINAL && now - drawn > Progress.REDRAW_NANOS) {
            drawn = now;
            String size = String.format(Locale.ROOT, ", %.1f MB, %.1f MB/s", bytes / 1e6, bytes * 1e3 / (now - start));
            System.err.print("\r" + files + " files" + (bytes == 0 ? "" : size) + "\033[K");
        }
    }

    private synchronized void erase() {
        if (drawn != start) {
            System.err.print("\r\033[K");
        }
    }

    synchronized int exitCode() {
        return anyLeftOut ? 1 : 0;
    }
}

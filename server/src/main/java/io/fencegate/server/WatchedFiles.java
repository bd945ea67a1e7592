package io.fencegate.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.fencegate.common.Reloadable;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What has been made of some small files, made again when their content changes. If that fails, the last good result stays.
 *
 * <p>It compares content, because times are coarse, and mounted secrets are replaced by switching a link further up.
 */
final class WatchedFiles<T> implements Reloadable<T> {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedFiles.class);

    private final List<Path> files;
    private final Supplier<T> load;
    private final ReentrantLock refreshing = new ReentrantLock();
    private List<String> seen;
    private volatile T current;
    private volatile boolean failing;

    /** Loads them now. The function reads them, and throws a {@link SetupException} that names a mistake in them. */
    WatchedFiles(List<Path> files, Supplier<T> load) {
        this.files = files;
        this.load = load;
        this.seen = contents();
        this.current = load.get();
    }

    @Override
    public T current() {
        return current;
    }

    /** Whether the files as they are now could not be used. */
    boolean isFailing() {
        return failing;
    }

    /** Looks at the files, unless another look hangs. */
    @Override
    public void refresh() {
        try {
            if (!refreshing.tryLock(1, SECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            throw Threads.interrupted(e);
        }
        List<String> before = seen;
        try {
            seen = contents();
            // After a failure it tries again, because the function may have read the files in the middle of a change.
            if (seen.equals(before) && !failing) {
                return;
            }
            current = load.get();
            failing = false;
            LOG.info("Read {} again.", files.get(0));
        } catch (SetupException e) {
            if (!failing || !seen.equals(before)) {
                LOG.error("The last good version of {} stays in force. {}", files.get(0), e.getMessage());
            }
            failing = true;
        } finally {
            refreshing.unlock();
        }
    }

    private List<String> contents() {
        return files.stream().map(WatchedFiles::content).toList();
    }

    private static String content(Path file) {
        try {
            return Files.readString(file, ISO_8859_1);
        } catch (IOException unreadable) {
            return "";
        }
    }
}

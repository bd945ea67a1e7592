package io.fencegate.common;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Makes this process the only owner of a folder, until it is closed or the process dies. */
public final class FolderLock implements AutoCloseable {
    /** Closing any channel to a file drops the process's POSIX lock on it, so a second one must never be opened. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    private FolderLock(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    /** Takes the lock in the named file of an existing folder, unless it is taken. */
    public static Optional<FolderLock> tryAcquire(Path folder, String fileName) throws IOException {
        Path file = folder.toRealPath().resolve(fileName);
        if (!HELD.add(file)) {
            return Optional.empty();
        }
        try {
            FolderLock lock =
                    new FolderLock(file, FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE));
            if (lock.channel.tryLock() != null) {
                return Optional.of(lock);
            }
            lock.close();
            return Optional.empty();
        } catch (IOException e) {
            HELD.remove(file);
            throw e;
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            HELD.remove(file);
        }
    }
}

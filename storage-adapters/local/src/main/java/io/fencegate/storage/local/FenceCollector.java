package io.fencegate.storage.local;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.IdleFence;
import io.fencegate.storage.StagedChange;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Removes idle fence records. It leaves the record of a path alone while a change of it is staged, so a commit always finds the one that it raised. */
final class FenceCollector {
    private final PathRecords records;
    private final FileTree files;
    private final PathMutexes mutexes;
    private final Map<FilePath, Integer> staged = new ConcurrentHashMap<>();

    FenceCollector(PathRecords records, FileTree files, PathMutexes mutexes) {
        this.records = records;
        this.files = files;
        this.mutexes = mutexes;
    }

    /** Stages a change, and keeps the path's record from before its raise until it has ended. */
    <T> StagedChange<T> keepingFence(FilePath path, Supplier<StagedChange<T>> stage) {
        Runnable ended = () -> staged.computeIfPresent(path, (same, count) -> count == 1 ? null : count - 1);
        staged.merge(path, 1, Integer::sum);
        try {
            return stage.get().finallyRunning(ended);
        } catch (RuntimeException | Error e) {
            ended.run();
            throw e;
        }
    }

    int collect(Duration idle, Predicate<IdleFence> unused) {
        AtomicInteger removed = new AtomicInteger();
        try {
            records.forEachOlderThan(Instant.now().minus(idle), seen -> {
                FilePath path = new FilePath(seen.path());
                if (seen.editKeys().keys().isEmpty()
                        && isAbsent(path)
                        && unused.test(new IdleFence(path, seen.fence().number()))
                        && remove(path, seen)) {
                    removed.incrementAndGet();
                }
            });
        } catch (IOException e) {
            throw Disk.failure(e);
        }
        return removed.get();
    }

    /** A path that cannot be looked at keeps its fence. */
    private boolean isAbsent(FilePath path) {
        try {
            return files.stat(path).isEmpty();
        } catch (IOException | ProblemException e) {
            return false;
        }
    }

    private boolean remove(FilePath path, PathRecord seen) {
        return mutexes.with(path, () -> !staged.containsKey(path) && isAbsent(path) && records.removeIfStill(seen));
    }
}

package io.fencegate.storage.local;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.internal.Threads;
import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Failures;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** One mutex per path, from a fixed pool. */
final class PathMutexes {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    interface Step<T> {
        T run() throws IOException;
    }

    private final List<ReentrantLock> locks;

    PathMutexes(int count) {
        locks = Stream.generate(ReentrantLock::new).limit(count).toList();
    }

    <T> T with(FilePath path, Step<T> step) {
        ReentrantLock lock = locks.get(Math.floorMod(path.hashCode(), locks.size()));
        try {
            if (!lock.tryLock(TIMEOUT.toMillis(), MILLISECONDS)) {
                throw Failures.contended(path);
            }
        } catch (InterruptedException e) {
            throw Threads.interrupted(e);
        }
        try {
            return step.run();
        } catch (IOException e) {
            throw Disk.failure(e);
        } finally {
            lock.unlock();
        }
    }
}

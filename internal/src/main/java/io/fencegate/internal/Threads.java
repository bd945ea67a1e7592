package io.fencegate.internal;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fencegate.protocol.ProblemException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** Background threads that are named and never keep the JVM alive. */
public final class Threads {
    private Threads() {}

    /** The failure that a CompletableFuture has wrapped, or else the argument. */
    public static Throwable unwrapped(Throwable thrown) {
        return thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
    }

    public static ThreadFactory named(String name) {
        AtomicInteger count = new AtomicInteger();
        return task -> {
            Thread thread = new Thread(task, "fencegate-" + name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        };
    }

    /** A scheduler that forgets a task as soon as it is cancelled, and drops new ones once it is shut down. */
    public static ScheduledThreadPoolExecutor scheduler(String name, int threads) {
        var scheduler = new ScheduledThreadPoolExecutor(threads, named(name), new ThreadPoolExecutor.DiscardPolicy());
        scheduler.setRemoveOnCancelPolicy(true);
        return scheduler;
    }

    /** Sleeps. An interrupt means that the server is stopping, and ends the request as {@code unavailable}. */
    public static void sleep(Duration duration) {
        try {
            NANOSECONDS.sleep(duration.toNanos());
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    public static ProblemException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return UNAVAILABLE
                .because("The server is stopping. Try another instance.")
                .causedBy(cause);
    }
}

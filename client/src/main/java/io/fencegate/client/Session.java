package io.fencegate.client;

import io.fencegate.internal.Threads;
import io.fencegate.internal.http.Transport;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** What the leases and elections of one {@link Fencegate} share. */
final class Session {
    static final System.Logger LOG = System.getLogger("io.fencegate.client");

    final Transport transport;
    final RetryPolicy retries;
    final SharedRequests shared;
    final EditCalls edits;

    /** Runs nothing that can block, so that the loss of a lease is always noticed on time. */
    final ScheduledExecutorService timer = Threads.scheduler("client-timer", 1);

    /** Renewals and callbacks: at most a few threads for each lease. Idle ones end by themselves. */
    final ExecutorService workers = Executors.newCachedThreadPool(Threads.named("client"));

    private final Set<Runnable> closers = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    /** Whether a gateway has shown that it is no lock service. */
    volatile boolean gatewaysAreApart;

    Session(Transport transport, RetryPolicy retries) {
        this.retries = retries;
        this.transport = transport;
        this.shared = new SharedRequests(transport);
        this.edits = new EditCalls(transport, retries);
    }

    /** Has the closer run when the client is closed. If it is closed already, runs it and fails. */
    void register(Runnable closer) {
        closers.add(closer);
        if (closed) {
            closer.run();
            throw new IllegalStateException("This Fencegate client is closed");
        }
    }

    void unregister(Runnable closer) {
        closers.remove(closer);
    }

    void close() {
        closed = true;
        closers.forEach(Runnable::run);
        timer.shutdownNow();
    }
}

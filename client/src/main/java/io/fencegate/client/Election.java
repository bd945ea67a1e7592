package io.fencegate.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.internal.Threads;
import io.fencegate.protocol.LeaseInfo;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** One candidate in a leader election. The leader is whoever holds the lock; one that is deposed stands again. */
public final class Election implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

    private final LockRequest lock;
    private final LockRequest.Job<Exception> onElected;
    private final Runnable onDeposed;
    private final Thread campaign = Threads.named("election").newThread(this::standAgainAndAgain);
    private final Runnable closer = this::close;
    private volatile @Nullable Lease term;
    private volatile boolean closed;

    private Election(LockRequest lock, LockRequest.Job<Exception> onElected, Runnable onDeposed) {
        this.lock = lock;
        this.onElected = onElected;
        this.onDeposed = onDeposed;
    }

    static Election start(LockRequest lock, LockRequest.Job<Exception> onElected, Runnable onDeposed) {
        Election election = new Election(lock, onElected, onDeposed);
        lock.session.register(election.closer);
        election.campaign.start();
        return election;
    }

    /**
     * Whether this candidate leads, by this machine's clock. A pause can outdate the answer at once, so do the leader's
     * work through its {@link Lease}.
     */
    public boolean isLeader() {
        Lease lease = term;
        return lease != null && lease.isHeld();
    }

    /**
     * Asks the lock service who leads. Empty between two terms.
     *
     * @throws UnavailableException if it could not be asked
     */
    public Optional<LeaseInfo> leader() {
        return new Inspector(lock.session.transport).holder(lock.names.get(0));
    }

    private void standAgainAndAgain() {
        try {
            while (!closed) {
                try (Lease lease = lock.acquire()) {
                    lead(lease);
                } catch (RuntimeException e) {
                    if (!closed) {
                        Session.LOG.log(
                                System.Logger.Level.WARNING,
                                "The election on " + lock.names + " failed, and is tried again",
                                e);
                    }
                }
                MILLISECONDS.sleep(PAUSE.toMillis());
            }
        } catch (InterruptedException closing) {
            // The thread ends here.
        }
    }

    private void lead(Lease lease) throws InterruptedException {
        CountDownLatch over = new CountDownLatch(1);
        lease.onLost(reason -> over.countDown());
        term = lease;
        Thread work = Threads.named("leader").newThread(() -> {
            try {
                onElected.run(lease);
            } catch (InterruptedException deposed) {
                over.countDown();
            } catch (Exception | Error e) {
                Session.LOG.log(
                        System.Logger.Level.WARNING, "The leader of " + lock.names + " failed, and steps down", e);
                over.countDown();
            }
        });
        work.start();
        try {
            over.await();
        } finally {
            term = null;
            work.interrupt();
            onDeposed.run();
            work.join(STOP_TIMEOUT.toMillis());
        }
    }

    /**
     * Steps down if it leads, and leaves the election. It waits up to ten seconds for the leader's work to end, and
     * never throws.
     */
    @Override
    public void close() {
        closed = true;
        lock.session.unregister(closer);
        campaign.interrupt();
        try {
            if (!Thread.currentThread().equals(campaign)) {
                campaign.join(STOP_TIMEOUT.multipliedBy(2).toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

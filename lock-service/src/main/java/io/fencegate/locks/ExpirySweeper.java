package io.fencegate.locks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.internal.Threads;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.protocol.ProblemException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the store sweep when its next deadline passes, which ends overdue leases and wakes their waiters. The store
 * alone decides what is overdue, so a late or stalled sweeper can undo nothing.
 */
final class ExpirySweeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ExpirySweeper.class);

    /** Deadlines set through another instance are learned of this late at most, should that instance die. */
    private static final long LONGEST_GAP_MS = 1000;

    private static final long SHORTEST_GAP_MS = 5;

    private final LeaseStore store;
    private final ScheduledExecutorService timer = Threads.scheduler("sweeper", 1);
    private @Nullable ScheduledFuture<?> next;

    ExpirySweeper(LeaseStore store) {
        this.store = store;
        sweepIn(LONGEST_GAP_MS);
    }

    /** Makes sure that there is a sweep no later than this. */
    synchronized void sweepIn(long millis) {
        long delay = Math.max(SHORTEST_GAP_MS, Math.min(millis, LONGEST_GAP_MS));
        if (next == null || next.getDelay(MILLISECONDS) > delay) {
            if (next != null) {
                next.cancel(false);
            }
            next = timer.schedule(this::sweep, delay, MILLISECONDS);
        }
    }

    private void sweep() {
        synchronized (this) {
            if (next != null) {
                next.cancel(false);
            }
            next = null;
        }
        long untilDeadline = -1;
        try {
            untilDeadline = store.execute(new Command.Sweep());
        } catch (ProblemException e) {
            LOG.debug("Sweep failed", e);
        } finally {
            sweepIn(untilDeadline < 0 ? LONGEST_GAP_MS : untilDeadline);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}

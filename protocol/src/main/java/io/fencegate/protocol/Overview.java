package io.fencegate.protocol;

import java.time.Instant;
import java.util.List;

/**
 * The state of a namespace at a glance. The numbers count all of it, and the lists have only what the reader may see.
 *
 * @param leases kept ones too
 * @param minutes those of the last {@value #MINUTES} in which there was a wait or a refusal, oldest first
 */
public record Overview(
        long leases, long waiters, List<Minute> minutes, List<LeaseInfo> longestHeld, List<Contention> mostContended) {
    /** How many minutes are kept. */
    public static final int MINUTES = 15;

    /**
     * One minute by the lease store's clock. It is a stored format too: see {@code docs/formats.md}.
     *
     * @param waits how many leases were granted from the queue
     * @param waitedMs how long they had waited together
     * @param refused how many writes
     */
    public record Minute(Instant at, long waits, long waitedMs, long longestWaitMs, long refused) {}

    /**
     * A name that is waited for.
     *
     * @param waiting now
     * @param recentWaits how many of the latest leases on it were granted from the queue
     * @param longestWaitMs among those
     */
    public record Contention(String name, int waiting, int recentWaits, long longestWaitMs) {}
}

package io.fencegate.locks.store;

import io.fencegate.protocol.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One atomic step of a {@link LeaseStore}, with a reply of type {@code R}.
 *
 * <p>An {@code id} is the digest of a lease's secret. A request has it before it is granted, so it names the waiter too.
 */
public sealed interface Command<R> {
    Class<R> replyType();

    /**
     * Grants the names, all or none. A repeat gets the same lease, or keeps the same place.
     *
     * @param maxHoldMs 0 for no limit
     * @param queue whether to take a place in the queue if the names are not granted
     */
    record Acquire(String id, List<String> names, String owner, long ttlMs, long maxHoldMs, boolean queue)
            implements Command<Replies.Acquisition> {
        @Override
        public Class<Replies.Acquisition> replyType() {
            return Replies.Acquisition.class;
        }
    }

    /** Keeps the waiters' places, and names those that should ask again: their turn has come, or their place is gone. */
    record KeepAlive(List<String> ids) implements Command<Replies.Retries> {
        @Override
        public Class<Replies.Retries> replyType() {
            return Replies.Retries.class;
        }
    }

    /** A command that answers whether it found something to change. */
    sealed interface Change extends Command<Boolean> {
        @Override
        default Class<Boolean> replyType() {
            return Boolean.class;
        }
    }

    /** A command that answers with a lease, if there is one. */
    sealed interface Lookup extends Command<Replies.Found> {
        @Override
        default Class<Replies.Found> replyType() {
            return Replies.Found.class;
        }
    }

    /** Gives up the waiters' places, after the grace. */
    record Leave(List<String> ids, long graceMs) implements Change {}

    record Check(String id, long number) implements Lookup {}

    /** Finds a lease without its secret, a kept one too. */
    record Find(long number) implements Lookup {}

    /** A {@code ttlMs} of 0 keeps the lease's own. */
    record Renew(String id, long number, long ttlMs) implements Lookup {}

    /** Keeps those of the lease's names that {@code keepNames} lists or, for null, all. */
    record Release(
            String id,
            long number,
            long keepForMs,
            @Nullable List<String> keepNames) implements Change {
        public Release(String id, long number, long keepForMs) {
            this(id, number, keepForMs, null);
        }
    }

    record Revoke(long number) implements Change {}

    record Floor(long number) implements Change {}

    record NoteRefusal(Event.Refusal refusal) implements Change {}

    /** Removes what has expired, and answers the milliseconds until something next will, or -1. */
    record Sweep() implements Command<Long> {
        @Override
        public Class<Long> replyType() {
            return Long.class;
        }
    }

    record ListLeases(Scan scan) implements Command<Replies.LeaseRows> {
        @Override
        public Class<Replies.LeaseRows> replyType() {
            return Replies.LeaseRows.class;
        }
    }

    record ListWaiters(Scan scan) implements Command<Replies.WaiterRows> {
        @Override
        public Class<Replies.WaiterRows> replyType() {
            return Replies.WaiterRows.class;
        }
    }

    /** The events whose serial numbers are below {@code before}, newest first. The first event has serial 1. */
    record History(long before, int limit) implements Command<Replies.Events> {
        @Override
        public Class<Replies.Events> replyType() {
            return Replies.Events.class;
        }
    }
}

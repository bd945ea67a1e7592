package io.fencegate.locks;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fencegate.common.MemoryBudget;
import io.fencegate.internal.Threads;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.Footprint;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Replies;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.ProblemException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The requests that wait at this instance. The queue itself is in the store: this keeps their places alive, and asks
 * again when the store says that their turn has come. The places of a dead instance all lapse together.
 */
final class WaitingRoom implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WaitingRoom.class);
    private static final long HEARTBEAT_MS = 750;
    private static final long GRACE_MS = 2000;
    private static final int BATCH = 500;
    private static final int THREADS = 8;

    /** A seat and its open request, beside the connection and the names. */
    private static final int SEAT_BYTES = 7 * 1024;

    private final LeaseStore store;
    private final Watchdog watchdog;
    private final int capacity;
    private final MemoryBudget memory;
    private final Semaphore room;

    /** Beyond this many arrivals at once, the room's own threads ask, so that a rush leaves the store to renewals. */
    private final Semaphore entrance = new Semaphore(2 * THREADS);

    /** A repeated request can arrive before its first copy has left, so an id may have several seats. */
    private final ConcurrentMap<String, List<Seat>> seats = new ConcurrentHashMap<>();

    /** Holds at most two tasks per seat: its deadline and one attempt. */
    private final ScheduledExecutorService attempts = Threads.scheduler("waiter", THREADS);

    private final ScheduledExecutorService heart = Threads.scheduler("waiter-heartbeat", 1);
    private volatile boolean dismissed;

    WaitingRoom(LeaseStore store, Watchdog watchdog, int capacity, MemoryBudget memory) {
        this.memory = memory;
        this.store = store;
        this.watchdog = watchdog;
        this.capacity = capacity;
        this.room = new Semaphore(capacity);
        var unused = heart.scheduleWithFixedDelay(this::heartbeat, HEARTBEAT_MS, HEARTBEAT_MS, MILLISECONDS);
    }

    /** Empty if there is no room. */
    Optional<CompletableFuture<LeaseInfo>> enter(LeaseRequest request, BooleanSupplier hungUp) {
        if (dismissed || !room.tryAcquire()) {
            return Optional.empty();
        }
        Seat seat = new Seat(request, hungUp);
        if (!seat.heap.tryHold(SEAT_BYTES + Footprint.inTable(request.names()))) {
            room.release();
            return Optional.empty();
        }
        // Seated before the store is asked, so that no wake can come too early.
        seats.merge(
                seat.id,
                List.of(seat),
                (old, added) -> Stream.concat(old.stream(), added.stream()).toList());
        if (entrance.tryAcquire()) {
            try {
                seat.attempt();
            } finally {
                entrance.release();
            }
        } else {
            seat.wake();
        }
        return Optional.of(seat.result);
    }

    ProblemException noRoom() {
        return dismissed
                ? UNAVAILABLE.because("This instance is stopping. Ask again; another one will answer.")
                : UNAVAILABLE.because(
                        "This instance has its limit of %d waiters, or no memory for more. Try again later.", capacity);
    }

    int size() {
        return capacity - room.availablePermits();
    }

    void wake(String id) {
        seats.getOrDefault(id, List.of()).forEach(Seat::wake);
    }

    void dismiss() {
        dismissed = true;
        heart.execute(this::heartbeat);
    }

    private void heartbeat() {
        List<String> staying = new ArrayList<>();
        Map<Long, List<String>> leavingByGrace = new HashMap<>();
        seats.values()
                .forEach(sameId -> sameId.forEach(seat -> (seat.leavesNow()
                                ? leavingByGrace.computeIfAbsent(seat.graceMs(), grace -> new ArrayList<>())
                                : staying)
                        .add(seat.id)));
        leavingByGrace.forEach((grace, ids) -> inBatches(ids, batch -> leave(batch, grace)));
        inBatches(
                staying,
                batch -> store.execute(new Command.KeepAlive(batch)).ids().forEach(this::wake));
    }

    private void leave(List<String> ids, long graceMs) {
        store.execute(new Command.Leave(ids, graceMs));
        if (graceMs > 0) {
            watchdog.sweepIn(graceMs);
        }
    }

    private static void inBatches(List<String> ids, Consumer<List<String>> action) {
        try {
            for (int from = 0; from < ids.size(); from += BATCH) {
                action.accept(ids.subList(from, Math.min(ids.size(), from + BATCH)));
            }
        } catch (RuntimeException e) {
            LOG.debug("The store did not hear from the waiters; places that lapse are taken again", e);
        }
    }

    @Override
    public void close() {
        dismissed = true;
        heart.shutdownNow();
        attempts.shutdownNow();
        heartbeat();
    }

    private final class Seat {
        private final LeaseRequest request;
        private final String id;
        private final BooleanSupplier hungUp;
        private final long deadline;
        private final MemoryBudget.Reservation heap = memory.open();
        private final CompletableFuture<LeaseInfo> result = new CompletableFuture<>();
        private final ReentrantLock busy = new ReentrantLock();
        private final AtomicBoolean woken = new AtomicBoolean();
        private @Nullable Future<?> timeout;

        Seat(LeaseRequest request, BooleanSupplier hungUp) {
            this.request = request;
            this.id = request.id();
            this.hungUp = hungUp;
            this.deadline = System.nanoTime() + MILLISECONDS.toNanos(request.waitMs());
        }

        long graceMs() {
            return request.keepPlace() ? GRACE_MS : 0;
        }

        void wake() {
            if (woken.compareAndSet(false, true)) {
                attempts.execute(() -> {
                    woken.set(false);
                    attempt();
                });
            }
        }

        void attempt() {
            boolean last = System.nanoTime() - deadline >= 0;
            boolean first = false;
            busy.lock();
            try {
                if (result.isDone()) {
                    return;
                }
                first = timeout == null;
                if (!first && hungUp.getAsBoolean()) {
                    giveUp(request.lockHeld(List.of()));
                } else {
                    ask(first, last);
                }
            } catch (RuntimeException e) {
                // In between, the store may come back; the next heartbeat then sees to this seat.
                if (first || last) {
                    vacate().completeExceptionally(e);
                }
            } finally {
                busy.unlock();
            }
        }

        private void ask(boolean first, boolean last) {
            Replies.Acquisition answer = store.execute(request.command(true));
            LeaseInfo lease = answer.lease();
            if (lease != null) {
                watchdog.sweepIn(lease.expiresInMs());
                if (!first && !request.repeatable() && hungUp.getAsBoolean()) {
                    store.execute(new Command.Release(id, lease.number(), 0));
                    giveUp(request.lockHeld(List.of()));
                } else {
                    vacate().complete(lease.withSecret(request.secret()));
                }
            } else if (last) {
                giveUp(request.lockHeld(answer.holders()));
            } else {
                answer.holders().forEach(holder -> watchdog.sweepIn(holder.expiresInMs()));
                if (first) {
                    timeout = attempts.schedule(() -> attempt(), deadline - System.nanoTime(), NANOSECONDS);
                }
            }
        }

        /** Leaves before answering, so that the caller's next request does not wait behind this one. */
        private void giveUp(ProblemException why) {
            inBatches(List.of(id), ids -> leave(ids, graceMs()));
            vacate().completeExceptionally(why);
        }

        /** Ends the wait if the client has gone or this instance is stopping. The caller tells the store. */
        boolean leavesNow() {
            if (!busy.tryLock()) {
                return false;
            }
            try {
                return !result.isDone()
                        && (dismissed || hungUp.getAsBoolean())
                        && vacate().completeExceptionally(dismissed ? noRoom() : request.lockHeld(List.of()));
            } finally {
                busy.unlock();
            }
        }

        private CompletableFuture<LeaseInfo> vacate() {
            seats.computeIfPresent(
                    id,
                    (key, sameId) -> sameId.size() == 1
                            ? null
                            : sameId.stream().filter(other -> other != this).toList());
            heap.close();
            room.release();
            if (timeout != null) {
                timeout.cancel(false);
            }
            return result;
        }
    }
}

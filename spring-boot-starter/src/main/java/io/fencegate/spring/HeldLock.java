package io.fencegate.spring;

import io.fencegate.client.Lease;
import io.fencegate.client.LeaseLostException;
import io.fencegate.client.LossReason;
import io.fencegate.client.UnavailableException;
import io.fencegate.protocol.LeaseMode;
import io.fencegate.protocol.LockName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** A lock, shared by the nested calls, transaction and futures that need it, and released when the last is done. */
final class HeldLock {
    private static final System.Logger LOG = System.getLogger(HeldLock.class.getName());

    /** The holds that calls on this thread may join. */
    private static final ThreadLocal<Deque<HeldLock>> OF_THREAD = ThreadLocal.withInitial(ArrayDeque::new);

    final LockProvider.Lock lock;
    private final LockProvider provider;
    private final List<LockName> names;
    private final LockProvider.Request terms;
    private final AtomicInteger users = new AtomicInteger();
    private int commits;

    private HeldLock(LockProvider provider, List<LockName> names, LockProvider.Request terms) {
        this.terms = terms;
        this.provider = provider;
        this.names = names;
        this.lock = provider.acquire(terms);
    }

    /** Joins the holds of this thread that cover some of the names, and acquires the rest. The newest comes last. */
    static List<HeldLock> enter(
            LockProvider provider, List<LockName> wanted, Function<List<String>, LockProvider.Request> request) {
        List<HeldLock> mine = ofThread().stream()
                .filter(hold -> hold.provider.equals(provider))
                .toList();
        List<HeldLock> holds = new ArrayList<>(mine.stream()
                .filter(hold -> wanted.stream().anyMatch(hold::covers))
                .toList());
        List<LockName> missing = wanted.stream()
                .filter(name -> holds.stream().noneMatch(hold -> hold.covers(name)))
                .toList();
        for (HeldLock hold : mine) {
            if (holds.contains(hold)) {
                hold.requireHeld();
                hold.requireAtLeast(request.apply(List.of()));
            }
            if (missing.stream().anyMatch(folder -> hold.names.stream().anyMatch(folder::covers))) {
                throw new IllegalStateException("Locking " + missing + " would wait for this thread's own lock on "
                        + hold.names + ". Lock the folder first.");
            }
        }
        if (!missing.isEmpty()) {
            holds.add(new HeldLock(
                    provider,
                    missing,
                    request.apply(missing.stream().map(LockName::value).toList())));
        }
        holds.forEach(HeldLock::retain);
        OF_THREAD.get().addAll(holds);
        return holds;
    }

    /** Fails with {@link LeaseLostException} unless every lock of this thread is still held. */
    static void verifyAllForCommit() {
        for (HeldLock hold : ofThread()) {
            hold.lock.verify();
            hold.commits++;
        }
    }

    private static Set<HeldLock> ofThread() {
        Set<HeldLock> holds = new LinkedHashSet<>(OF_THREAD.get());
        if (holds.isEmpty()) {
            OF_THREAD.remove();
        }
        return holds;
    }

    /** How many commits have been checked against this lock. */
    int commits() {
        return commits;
    }

    /** Whether the call that has just entered is the one that took the lock. */
    boolean isNew() {
        return users.get() == 1;
    }

    /** When work has ended. If the lock service cannot be asked, the lease's own clock decides, since nothing can be undone. */
    void verifyAfterWork() {
        try {
            lock.verify();
        } catch (UnavailableException e) {
            requireHeld();
        }
    }

    void requireHeld() {
        if (!lock.isHeld()) {
            throw new LeaseLostException(
                    lock.lease().flatMap(Lease::loss).orElse(LossReason.ENDED), "The lock on " + names + " is lost.");
        }
    }

    /** An exclusive lock will do for any nested call. Any other does only for its own kind, and the thread would wait for itself. */
    private void requireAtLeast(LockProvider.Request nested) {
        if (terms.mode() != LeaseMode.EXCLUSIVE
                && (terms.mode() != nested.mode() || terms.permits() != nested.permits())) {
            throw new IllegalStateException(
                    "This thread shares its lock on " + names
                            + " with others, so a nested call cannot lock them in another way. Take the exclusive lock in the outer call.");
        }
    }

    private boolean covers(LockName name) {
        return names.stream().anyMatch(held -> held.covers(name));
    }

    /** Undoes one {@link #enter}, on the same thread. */
    void exit() {
        OF_THREAD.get().removeLastOccurrence(this);
        if (OF_THREAD.get().isEmpty()) {
            OF_THREAD.remove();
        }
        release();
    }

    void retain() {
        users.incrementAndGet();
    }

    /** Undoes one {@link #retain}, on any thread. Never throws, so it cannot hide the method's own outcome. */
    void release() {
        try {
            if (users.decrementAndGet() == 0) {
                lock.release();
            }
        } catch (RuntimeException e) {
            LOG.log(System.Logger.Level.WARNING, "Could not release the lock on " + names, e);
        }
    }
}

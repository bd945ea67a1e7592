package io.fencegate.client;

import io.fencegate.protocol.LeaseMode;
import io.fencegate.protocol.Limits;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A lock that is yet to be taken. Each option gives a new request, so one can be kept and shared. */
public final class LockRequest {
    /** The options. They are set on a copy, before that is shared. */
    static final class Terms {
        Duration ttl = Limits.DEFAULT_TTL;
        Duration wait = Duration.ZERO;
        Duration keepFor = Duration.ZERO;
        Optional<Duration> maxHold = Optional.empty();
        Optional<Duration> renewEvery = Optional.empty();
        LeaseMode mode = LeaseMode.EXCLUSIVE;
        int permits;
        boolean renews;
        String owner;

        Terms(String owner, boolean renews) {
            this.owner = owner;
            this.renews = renews;
        }
    }

    /** Work to do under a lease. */
    @FunctionalInterface
    public interface Job<E extends Exception> {
        /** Does the work. The lease is released when this ends, and an exception is passed on to the caller. */
        void run(Lease lease) throws E;
    }

    /** Work to do under a lease, with a result. */
    @FunctionalInterface
    public interface Task<T extends @Nullable Object, E extends Exception> {
        /** Does the work. The lease is released when this ends, and an exception is passed on to the caller. */
        T call(Lease lease) throws E;
    }

    private static final Duration LONGEST_WAIT = Duration.ofDays(36_500);

    final Session session;
    final List<String> names;
    private final Terms terms;

    LockRequest(Session session, List<String> names, Terms terms) {
        this.session = session;
        this.names = names;
        this.terms = terms;
    }

    private LockRequest with(Consumer<Terms> change) {
        Terms copy = new Terms(terms.owner, terms.renews);
        copy.ttl = terms.ttl;
        copy.wait = terms.wait;
        copy.keepFor = terms.keepFor;
        copy.maxHold = terms.maxHold;
        copy.renewEvery = terms.renewEvery;
        copy.mode = terms.mode;
        copy.permits = terms.permits;
        change.accept(copy);
        return new LockRequest(session, names, copy);
    }

    private static Duration within(String what, Duration value, Duration least, Duration most) {
        if (value.compareTo(least) < 0 || value.compareTo(most) > 0) {
            throw new IllegalArgumentException(
                    what + " must be from " + least.toMillis() + " ms to " + most.toHours() + " h");
        }
        return value;
    }

    static Duration validTtl(Duration ttl) {
        return within("The TTL", ttl, Limits.MIN_TTL, Limits.MAX_TTL);
    }

    /**
     * How long the lease outlives its last renewal, and so how long a crash blocks the names. 30 seconds by default.
     *
     * @throws IllegalArgumentException unless it is from 100 ms to a day
     */
    public LockRequest ttl(Duration ttl) {
        return with(copy -> copy.ttl = validTtl(ttl));
    }

    /**
     * How long to wait for the lock, first come first served. By default, not at all.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public LockRequest waitUpTo(Duration wait) {
        Duration bounded = Collections.min(List.of(wait, LONGEST_WAIT));
        return with(copy -> copy.wait = within("The wait", bounded, Duration.ZERO, LONGEST_WAIT));
    }

    /**
     * Ends the lease this long after its grant, however often it is renewed.
     *
     * @throws IllegalArgumentException unless it is from 100 ms to 365 days
     */
    public LockRequest maxHold(Duration limit) {
        within("The longest hold", limit, Limits.MIN_TTL, Limits.MAX_HOLD);
        return with(copy -> copy.maxHold = Optional.of(limit));
    }

    /**
     * Has a job run once, successfully, in this period. After the release, the first name stays blocked until this long
     * after the grant. {@link #run}, {@link #call} and {@link #tryRun} keep nothing if the job throws. After {@link
     * #acquire}, report a failure with {@link Lease#cancelKeep}.
     *
     * @throws IllegalArgumentException if it is negative, or over 32 days
     */
    public LockRequest keepFor(Duration time) {
        return with(copy -> copy.keepFor = within("The time to keep", time, Duration.ZERO, Limits.MAX_KEEP));
    }

    /**
     * How often the lease is renewed. A third of the TTL by default.
     *
     * @throws IllegalArgumentException unless it is from 10 ms to a day
     */
    public LockRequest renewEvery(Duration interval) {
        within("The renewal interval", interval, Duration.ofMillis(10), Limits.MAX_TTL);
        return with(copy -> {
            copy.renews = true;
            copy.renewEvery = Optional.of(interval);
        });
    }

    /** The lease then lasts for its TTL, or as long as {@link Lease#extend} is called. */
    public LockRequest withoutRenewal() {
        return with(copy -> copy.renews = false);
    }

    /**
     * Lets other shared leases hold the names too. The lease can read and list, and a change under it fails with
     * {@code READ_ONLY_LEASE}. It waits behind an earlier request for an exclusive lease, so readers cannot starve a writer.
     */
    public LockRequest shared() {
        return with(copy -> copy.mode = LeaseMode.SHARED);
    }

    /**
     * Makes each name a semaphore, which up to this many leases hold at once. All of them must ask for the same number. As
     * a {@linkplain #shared shared} lease, it cannot change files.
     *
     * @throws IllegalArgumentException unless the number is from 1 to 1,000
     */
    public LockRequest permits(int permits) {
        if (permits < 1 || permits > Limits.PERMITS) {
            throw new IllegalArgumentException("The permits must be from 1 to " + Limits.PERMITS);
        }
        return with(copy -> {
            copy.mode = LeaseMode.SEMAPHORE;
            copy.permits = permits;
        });
    }

    /** Shown in listings and events. {@code user@host:pid} by default. */
    public LockRequest owner(String owner) {
        return with(copy -> copy.owner = owner);
    }

    /**
     * Takes all of the names, or none. Once this returns, no older lease can change anything in the folders among them,
     * also for a reader that bypasses the gateway. Close the lease when the work is done.
     *
     * @throws LockBusyException if they were not granted within the wait
     * @throws UnavailableException if no server could answer
     * @throws FencegateException if the key may not lock them, or the thread is interrupted
     * @throws IllegalArgumentException if the renewal interval is over four fifths of the TTL
     */
    public Lease acquire() {
        Duration longest = terms.ttl.multipliedBy(4).dividedBy(5);
        if (terms.renews && terms.renewEvery.orElse(longest).compareTo(longest) > 0) {
            throw new IllegalArgumentException("The renewal interval may be at most four fifths of the TTL");
        }
        return new Acquisition(session, names, terms).run();
    }

    /** As {@link #acquire}, but empty if the lock is busy. Every other failure still throws. */
    public Optional<Lease> tryAcquire() {
        try {
            return Optional.of(acquire());
        } catch (LockBusyException busy) {
            return Optional.empty();
        }
    }

    /**
     * Acquires, runs the job and releases. It fails as {@link #acquire} does, or with what the job throws. A failed
     * release is only logged.
     */
    public <E extends Exception> void run(Job<E> job) throws E {
        callAndRelease(acquire(), asTask(job));
    }

    /** As {@link #run}, and gives the task's result. */
    public <T extends @Nullable Object, E extends Exception> T call(Task<T, E> task) throws E {
        return callAndRelease(acquire(), task);
    }

    /** As {@link #run}, but false if the lock is busy. */
    public <E extends Exception> boolean tryRun(Job<E> job) throws E {
        Optional<Lease> lease = tryAcquire();
        return lease.isPresent() && callAndRelease(lease.get(), asTask(job));
    }

    private static <E extends Exception> Task<Boolean, E> asTask(Job<E> job) {
        return lease -> {
            job.run(lease);
            return true;
        };
    }

    private static <T extends @Nullable Object, E extends Exception> T callAndRelease(Lease lease, Task<T, E> task)
            throws E {
        boolean succeeded = false;
        try {
            T result = task.call(lease);
            succeeded = true;
            return result;
        } finally {
            if (!succeeded) {
                lease.cancelKeep();
            }
            lease.close();
        }
    }

    /**
     * Stands for election on this lock until the result is closed.
     *
     * @param onElected runs on a thread of its own. It may return at once, or work until it is interrupted.
     * @param onDeposed runs once at the end of each term; after an expiry, before anyone else can be elected
     */
    public Election campaign(Job<Exception> onElected, Runnable onDeposed) {
        return Election.start(waitUpTo(LONGEST_WAIT), onElected, onDeposed);
    }
}

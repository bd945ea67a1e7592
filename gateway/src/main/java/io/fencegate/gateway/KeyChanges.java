package io.fencegate.gateway;

import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.LOCK_HELD;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.common.Identity;
import io.fencegate.common.MemoryBudget;
import io.fencegate.common.Share;
import io.fencegate.common.SharedLimit;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseDigest;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.storage.Failures;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** Gives their files' leases to the changes whose credentials have none for them. A change that has to wait for one holds no thread and no turn. */
public final class KeyChanges implements AutoCloseable {
    private static final Duration WAIT = Duration.ofSeconds(10);
    private static final int MAX_WAITING = 1024;

    /** The gateway's own request to the lock service. */
    private static final int WAITING_BYTES = 32 * 1024;

    /** The request that a change is a part of, and whose answer is an {@code R}. */
    public interface Sender<R> {
        /** Whether nobody waits for the answer any more. */
        boolean hasGone();

        /** Lasts as long as the request. */
        MemoryBudget.Reservation memory();

        /** Runs the work when it is the request's turn again. */
        CompletableFuture<R> inTurn(Supplier<CompletableFuture<R>> work);
    }

    private final Leases leases;
    private final CredentialGateway gateway;
    private final SharedLimit waiting = new SharedLimit(MAX_WAITING);
    private final ScheduledExecutorService renewals = Threads.scheduler("s3-renewal", 4);

    /** Both must be those of one gateway. */
    public KeyChanges(Leases leases, CredentialGateway gateway) {
        this.gateway = gateway;
        this.leases = leases;
    }

    /**
     * Runs the change with credentials that have a lease: the caller's own, or one that is taken for this change.
     *
     * @return what the change gives, or nothing if someone else holds the path
     */
    public <T> Optional<T> tryNow(Identity who, ChangeType type, FilePath path, Function<Identity, T> change) {
        if (!gateway.needsOwnLease(who, path)) {
            return Optional.of(change.apply(who));
        }
        Attempt attempt = new Attempt(who.caller(), type, path, null, null);
        OwnLease own;
        try {
            own = acquire(who, path, 0, () -> false).join();
        } catch (RuntimeException e) {
            if (!(Threads.unwrapped(e) instanceof ProblemException problem)) {
                throw e;
            }
            if (problem.is(LOCK_HELD)) {
                return Optional.empty();
            }
            throw attempt.failed(problem);
        }
        return Optional.of(under(own, who, path, change));
    }

    /**
     * As {@link #tryNow}, but queues for the lease, and fails with {@code lock-held} when the wait is over.
     *
     * @param then runs in the same turn as the change, once its lease has been released
     */
    public <T, R> CompletableFuture<R> run(
            Identity who,
            ChangeType type,
            FilePath path,
            Sender<R> sender,
            Function<Identity, T> change,
            Function<T, CompletableFuture<R>> then) {
        Optional<T> done = tryNow(who, type, path, change);
        if (done.isPresent()) {
            return then.apply(done.get());
        }
        Attempt attempt = new Attempt(who.caller(), type, path, null, null);
        return waitFor(who, path, sender)
                .whenComplete((own, thrown) -> {
                    if (thrown != null && Threads.unwrapped(thrown) instanceof ProblemException problem) {
                        var unused = attempt.failed(problem);
                    }
                })
                .thenCompose(own -> CompletableFuture.completedFuture(own)
                        .thenCompose(granted -> sender.inTurn(() -> {
                            if (sender.hasGone()) {
                                throw attempt.failed(Failures.clientGone());
                            }
                            return then.apply(under(own, who, path, change));
                        }))
                        .whenComplete((answer, thrown) -> own.close()));
    }

    private CompletableFuture<OwnLease> waitFor(Identity who, FilePath path, Sender<?> sender) {
        Share share = who.caller().share();
        if (!sender.memory().tryHold(WAITING_BYTES) || !waiting.tryTake(share, 1)) {
            return CompletableFuture.failedFuture(UNAVAILABLE.because(
                    "Too many changes of this key are waiting for their leases. Nothing was written. Try again."));
        }
        return CompletableFuture.completedFuture(path)
                .thenCompose(same -> acquire(who, path, WAIT.toMillis(), sender::hasGone))
                .whenComplete((own, thrown) -> {
                    waiting.giveBack(share, 1);
                    sender.memory().add(-WAITING_BYTES);
                });
    }

    private CompletableFuture<OwnLease> acquire(Identity who, FilePath path, long waitMs, BooleanSupplier unwanted) {
        return OwnLease.acquire(
                leases, renewals, path, who.caller().name(), who.caller().share(), waitMs, unwanted);
    }

    private <T> T under(OwnLease own, Identity who, FilePath path, Function<Identity, T> change) {
        try (own) {
            gateway.requireLive(who);
            return apply(change, new Identity(who.accessKeyId(), who.caller(), LeaseDigest.of(own.token())), path);
        }
    }

    private static <T> T apply(Function<Identity, T> change, Identity leased, FilePath path) {
        try {
            return change.apply(leased);
        } catch (RefusedException refusal) {
            // The caller never knew of this lease, and the next one may last.
            throw refusal.is(STALE_TOKEN, LEASE_ENDED)
                    ? UNAVAILABLE
                            .because("The gateway lost its lease on '%s'. Nothing was written. Try again.", path)
                            .causedBy(refusal)
                    : refusal;
        }
    }

    @Override
    public void close() {
        renewals.shutdownNow();
    }
}

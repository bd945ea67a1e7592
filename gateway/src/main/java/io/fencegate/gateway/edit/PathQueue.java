package io.fencegate.gateway.edit;

import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.LOCK_HELD;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.gateway.LeaseGate;
import io.fencegate.gateway.Leases;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The waiting edits of one path. One batch runs at a time, under one token: the callers' own, or that of a lease which
 * the queue takes for the batch. It gives that lease up after every commit and queues for the next like anyone else.
 */
final class PathQueue {
    private static final Logger LOG = LoggerFactory.getLogger(PathQueue.class);
    private static final int BATCH = 500;

    /** Short, so that a gateway that dies does not block the path for long. */
    private static final long TTL_MS = 3000;

    /** What the queues of one gateway share. */
    record Services(
            Leases leases, LeaseGate gate, BatchWriter writer, Executor workers, ScheduledExecutorService renewals) {}

    private final FilePath path;
    private final Services services;
    private final Consumer<PathQueue> onIdle;
    private final Deque<Pending> waiting = new ArrayDeque<>();
    private boolean running;
    private boolean wantsLease;
    private @Nullable Token granted;
    private boolean retired;

    PathQueue(FilePath path, Services services, Consumer<PathQueue> onIdle) {
        this.path = path;
        this.services = services;
        this.onIdle = onIdle;
    }

    /** False if this queue ran empty and was retired, so that the path needs a new one. */
    synchronized boolean add(Pending pending) {
        if (retired) {
            return false;
        }
        waiting.addLast(pending);
        advance();
        return true;
    }

    private synchronized void advance() {
        if (running) {
            return;
        }
        // Edits that bring a token do not wait for the queue's own lease: their sender is the one who holds it up.
        Token own = granted;
        Token token = own != null
                ? own
                : waiting.stream()
                        .map(pending -> pending.edit.token())
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null);
        if (token != null) {
            running = true;
            granted = null;
            services.workers().execute(() -> run(token, own != null));
        } else if (!waiting.isEmpty() && !wantsLease) {
            wantsLease = true;
            long waitMs = Math.max(0, waiting.getFirst().millisLeft());
            var request = new LeaseRequests.Acquire(List.of(path.value()), TTL_MS, waitMs, null, "gateway edits", null);
            var unused = CompletableFuture.completedFuture(request)
                    .thenComposeAsync(services.leases()::acquire, services.workers())
                    .whenComplete(this::leaseAnswered);
        } else if (!wantsLease) {
            retired = true;
            onIdle.accept(this);
        }
    }

    private void leaseAnswered(@Nullable Token token, @Nullable Throwable thrown) {
        if (thrown != null) {
            Throwable failure =
                    thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
            boolean held = failure instanceof ProblemException problem && problem.is(LOCK_HELD);
            take(pending -> pending.edit.token() == null && (!held || pending.millisLeft() <= 0), Integer.MAX_VALUE)
                    .forEach(pending -> pending.fail(failure));
        }
        synchronized (this) {
            wantsLease = false;
            granted = token;
            advance();
        }
    }

    private void run(Token token, boolean own) {
        List<Pending> batch = take(pending -> Objects.equals(pending.edit.token(), own ? null : token), BATCH);
        Future<?> renewal = own
                ? services.renewals()
                        .scheduleWithFixedDelay(
                                () -> quietly(() -> services.leases().renew(token)),
                                TTL_MS / 3,
                                TTL_MS / 3,
                                MILLISECONDS)
                : null;
        try {
            if (!batch.isEmpty()) {
                services.writer().write(path, token, batch);
            }
        } catch (ProblemException refused) {
            // The callers of a lost lease of the queue's own never knew of it: their edits wait for the next one.
            if (!own || !refused.is(STALE_TOKEN, LEASE_ENDED, WRITE_CONFLICT)) {
                ProblemException noted = services.gate().noted(refused, token, path);
                batch.forEach(pending -> pending.answer.completeExceptionally(noted));
            }
        } catch (RuntimeException | Error bug) {
            batch.forEach(pending -> pending.answer.completeExceptionally(bug));
        } finally {
            if (renewal != null) {
                renewal.cancel(false);
                quietly(() -> services.leases().release(token));
            }
            // Only now, so that a sender who goes on to lock the path does not find it held for its own edit.
            batch.stream().filter(pending -> pending.answer.isDone()).forEach(Pending::deliver);
            finish(batch);
        }
    }

    private void finish(List<Pending> batch) {
        synchronized (this) {
            for (int i = batch.size() - 1; i >= 0; i--) {
                if (!batch.get(i).answer.isDone()) {
                    waiting.addFirst(batch.get(i));
                }
            }
        }
        take(pending -> pending.millisLeft() <= 0, Integer.MAX_VALUE)
                .forEach(pending -> pending.fail(
                        UNAVAILABLE.because("The edit's turn did not come in time. Nothing was written. Try again.")));
        synchronized (this) {
            running = false;
            advance();
        }
    }

    private synchronized List<Pending> take(Predicate<Pending> which, int most) {
        List<Pending> taken = new ArrayList<>();
        waiting.removeIf(pending -> taken.size() < most && which.test(pending) && taken.add(pending));
        return taken;
    }

    private void quietly(Runnable leaseCall) {
        try {
            leaseCall.run();
        } catch (ProblemException e) {
            LOG.debug("The edit lease on '{}' is left to expire", path, e);
        }
    }
}

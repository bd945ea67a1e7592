package io.fencegate.gateway.edit;

import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.LOCK_HELD;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.gateway.LeaseChecks;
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
            Leases leases,
            LeaseChecks checks,
            BatchWriter writer,
            Executor workers,
            ScheduledExecutorService renewals) {}

    private final FilePath path;
    private final Services services;
    private final Consumer<PathQueue> onIdle;
    private final Deque<QueuedEdit> waiting = new ArrayDeque<>();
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
    synchronized boolean add(QueuedEdit queued) {
        if (retired) {
            return false;
        }
        waiting.addLast(queued);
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
                        .map(queued -> queued.edit.token())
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
            take(queued -> queued.edit.token() == null && (!held || queued.millisLeft() <= 0), Integer.MAX_VALUE)
                    .forEach(queued -> queued.fail(failure));
        }
        synchronized (this) {
            wantsLease = false;
            granted = token;
            advance();
        }
    }

    private void run(Token token, boolean own) {
        List<QueuedEdit> batch = take(queued -> Objects.equals(queued.edit.token(), own ? null : token), BATCH);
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
                ProblemException recorded = services.checks().recordRefusal(refused, token, path);
                batch.forEach(queued -> queued.answer.completeExceptionally(recorded));
            }
        } catch (RuntimeException | Error bug) {
            batch.forEach(queued -> queued.answer.completeExceptionally(bug));
        } finally {
            if (renewal != null) {
                renewal.cancel(false);
                quietly(() -> services.leases().release(token));
            }
            // Only now, so that a sender who goes on to lock the path does not find it held for its own edit.
            batch.stream().filter(queued -> queued.answer.isDone()).forEach(QueuedEdit::deliver);
            finish(batch);
        }
    }

    private void finish(List<QueuedEdit> batch) {
        synchronized (this) {
            for (int i = batch.size() - 1; i >= 0; i--) {
                if (!batch.get(i).answer.isDone()) {
                    waiting.addFirst(batch.get(i));
                }
            }
        }
        take(queued -> queued.millisLeft() <= 0, Integer.MAX_VALUE)
                .forEach(queued -> queued.fail(
                        UNAVAILABLE.because("The edit's turn did not come in time. Nothing was written. Try again.")));
        synchronized (this) {
            running = false;
            advance();
        }
    }

    private synchronized List<QueuedEdit> take(Predicate<QueuedEdit> which, int most) {
        List<QueuedEdit> taken = new ArrayList<>();
        waiting.removeIf(queued -> taken.size() < most && which.test(queued) && taken.add(queued));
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

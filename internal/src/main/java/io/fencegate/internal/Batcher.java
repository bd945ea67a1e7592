package io.fencegate.internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets commands that wait at the same moment share one request. A caller who finds no request under way sends at once.
 * Those who arrive meanwhile gather, and the first of them sends for all when that request has ended, or has been under
 * way for the longest hold. So it has no thread and no queue of its own.
 *
 * @param <C> a command
 * @param <R> its result
 */
public final class Batcher<C, R> {
    private final class Batch {
        final List<C> commands = new ArrayList<>();
        final CompletableFuture<List<R>> results = new CompletableFuture<>();
    }

    private final int size;
    private final long holdNanos;
    private final Function<List<C>, List<R>> sender;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition ended = lock.newCondition();
    private @Nullable Batch gathering;
    private @Nullable Batch underWay;
    private long sentAt;

    /**
     * @param size how many commands several callers may share a request with
     * @param longestHold how long one request may hold the next back
     * @param sender gives the results in order, within a bounded time. What it throws is thrown to each caller of the batch.
     */
    public Batcher(int size, Duration longestHold, Function<List<C>, List<R>> sender) {
        this.size = size;
        this.holdNanos = longestHold.toNanos();
        this.sender = sender;
    }

    /** Has the commands sent in their order, in one request. After an interrupt they may still be sent. */
    public List<R> send(List<C> commands) throws InterruptedException {
        Batch batch;
        int from;
        lock.lock();
        try {
            batch = gathering == null || gathering.commands.size() + commands.size() > size ? new Batch() : gathering;
            gathering = batch;
            from = batch.commands.size();
            batch.commands.addAll(commands);
            if (from == 0) {
                awaitTurn(batch);
            }
        } finally {
            lock.unlock();
        }
        if (from == 0) {
            sendNow(batch);
        }
        try {
            return (from == 0 ? batch.results.join() : batch.results.get()).subList(from, from + commands.size());
        } catch (CompletionException | ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        }
    }

    /** An interrupt only ends the wait, because others may rely on this thread by now. */
    private void awaitTurn(Batch batch) {
        try {
            long left = sentAt + holdNanos - System.nanoTime();
            while (underWay != null && left > 0) {
                left = ended.awaitNanos(left);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        gathering = batch.equals(gathering) ? null : gathering;
        underWay = batch;
        sentAt = System.nanoTime();
    }

    private void sendNow(Batch batch) {
        try {
            batch.results.complete(sender.apply(batch.commands));
        } catch (RuntimeException | Error e) {
            batch.results.completeExceptionally(e);
        }
        lock.lock();
        try {
            if (batch.equals(underWay)) {
                underWay = null;
                ended.signalAll();
            }
        } finally {
            lock.unlock();
        }
    }
}

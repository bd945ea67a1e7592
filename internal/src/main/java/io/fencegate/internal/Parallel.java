package io.fencegate.internal;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Works through items with a few threads. */
public final class Parallel {
    /** Each caller bounds its own share. Idle threads end by themselves. */
    private static final Executor HELPERS = Executors.newCachedThreadPool(Threads.named("parallel"));

    private Parallel() {}

    /**
     * Returns when no action is running any more. After a failure no further item is begun. The calling thread is one of the
     * workers, and an interrupt ends its action.
     *
     * @param worst the first failure of this type is thrown, or else the first of any. The others are suppressed by it.
     */
    public static <T> void forEach(
            Iterator<T> items, int threads, Class<? extends RuntimeException> worst, Consumer<T> action) {
        Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
        Supplier<Optional<T>> next = () -> {
            synchronized (failures) {
                return failures.isEmpty() && items.hasNext() ? Optional.of(items.next()) : Optional.empty();
            }
        };
        Runnable worker = () -> {
            try {
                for (Optional<T> item = next.get(); item.isPresent(); item = next.get()) {
                    action.accept(item.get());
                }
            } catch (RuntimeException e) {
                failures.add(e);
            }
        };

        List<CompletableFuture<Void>> others = Stream.generate(() -> CompletableFuture.runAsync(worker, HELPERS))
                .limit(Math.max(0, threads - 1L))
                .toList();
        worker.run();
        others.forEach(CompletableFuture::join);
        RuntimeException first =
                failures.stream().filter(worst::isInstance).findFirst().orElse(failures.peek());
        if (first != null) {
            failures.stream().filter(other -> !other.equals(first)).forEach(first::addSuppressed);
            throw first;
        }
    }
}

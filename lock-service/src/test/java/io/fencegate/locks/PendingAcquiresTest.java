package io.fencegate.locks;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fencegate.common.Caller;
import io.fencegate.common.MemoryBudget;
import io.fencegate.internal.Threads;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Result;
import io.fencegate.locks.table.LocalLeaseStore;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PendingAcquiresTest {
    /** Lets a test decide which wakes and commands get through. */
    private static final class Unreliable implements LeaseStore {
        final LeaseStore store = LocalLeaseStore.inMemory(InstantSource.system(), MemoryBudget.ofHeap());
        volatile boolean dropWakes;
        volatile Predicate<Command<?>> fails = command -> false;

        @Override
        public List<Result> executeAll(List<Command<?>> commands) {
            if (commands.stream().anyMatch(fails)) {
                throw UNAVAILABLE.because("down");
            }
            return store.executeAll(commands);
        }

        @Override
        public void onWake(Consumer<String> listener) {
            store.onWake(id -> Optional.of(id).filter(any -> !dropWakes).ifPresent(listener));
        }

        @Override
        public void close() {}
    }

    private final Unreliable store = new Unreliable();

    @AutoClose
    private final LockService locks = new LockService(store, 2, MemoryBudget.ofHeap());

    private CompletableFuture<LeaseInfo> queue(String name) {
        return locks.acquire(WaitingTest.request(60_000, 60_000, null, name), () -> false);
    }

    private void assertHandOver() {
        LeaseInfo holder = queue("x").join();
        CompletableFuture<LeaseInfo> waiter = queue("x");
        locks.release(Caller.ANYONE, holder.ownToken(), 0, null);
        assertThat(waiter).succeedsWithin(Duration.ofSeconds(10));
    }

    @Test
    void aReleaseWakesTheWaiterWithNoHelpFromHeartbeats() {
        store.fails = command -> command instanceof Command.KeepAlive;
        assertHandOver();
    }

    @Test
    void aLostWakeIsMadeUpFor() {
        store.dropWakes = true;
        assertHandOver();
    }

    @Test
    void pastTheLimitOfWaitersOnlyFreeNamesAreGranted() {
        queue("x").join();
        List<CompletableFuture<LeaseInfo>> waiting = List.of(queue("x"), queue("x"));

        assertThatThrownBy(() -> queue("x")).hasMessageContaining("limit of 2 waiters");
        assertThat(queue("free")).isCompleted();
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void aRushOfWaitersMakesOnlyAFewCallsToTheStoreAtOnce() {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        store.fails = command -> {
            most.accumulateAndGet(inside.incrementAndGet(), Math::max);
            Threads.sleep(Duration.ofMillis(50));
            return inside.decrementAndGet() < 0;
        };

        try (LockService roomy = new LockService(store, 1000, MemoryBudget.ofHeap())) {
            List<CompletableFuture<LeaseInfo>> rush = IntStream.range(0, 200)
                    .mapToObj(i -> CompletableFuture.completedFuture(WaitingTest.request(60_000, 60_000, null, "n" + i))
                            .thenComposeAsync(
                                    request -> roomy.acquire(request, () -> false), task -> new Thread(task).start()))
                    .toList();

            assertThat(rush).allSatisfy(grant -> assertThat(grant).succeedsWithin(Duration.ofSeconds(30)));
            assertThat(most).hasValueLessThan(32);
        }
    }

    @Test
    void aStoppingInstanceSendsItsWaitersElsewhereAndKeepsLeases() {
        LeaseInfo holder = queue("x").join();
        CompletableFuture<LeaseInfo> waiter = queue("x");

        locks.dismissWaiters();

        assertThatThrownBy(waiter::join).hasMessageContaining("stopping");
        assertThat(locks.check(Caller.ANYONE, holder.ownToken(), new LeaseRequests.Check(null, null, null))
                        .number())
                .isEqualTo(holder.number());
    }

    @Test
    void aClientThatHangsUpDuringARushIsNotGrantedItsName() {
        AtomicInteger inside = new AtomicInteger();
        CompletableFuture<Boolean> storeAnswers = new CompletableFuture<>();
        store.fails = command -> command instanceof Command.Acquire acquire
                && acquire.names().get(0).startsWith("n")
                && inside.incrementAndGet() > 0
                && !storeAnswers.join();
        try (LockService roomy = new LockService(store, 1000, MemoryBudget.ofHeap())) {
            for (int i = 0; i < 16; i++) {
                LeaseRequest request = WaitingTest.request(60_000, 60_000, null, "n" + i);
                new Thread(() -> roomy.acquire(request, () -> false).join()).start();
            }
            await().until(() -> inside.get() == 16);

            var gone = roomy.acquire(WaitingTest.request(60_000, 60_000, null, "x"), () -> true);

            try {
                assertThatThrownBy(gone::join).hasMessageContaining("was not granted");
            } finally {
                storeAnswers.complete(true);
            }
        }
    }
}

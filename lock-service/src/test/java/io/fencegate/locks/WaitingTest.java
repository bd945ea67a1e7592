package io.fencegate.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fencegate.common.Caller;
import io.fencegate.common.MemoryBudget;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Secrets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Waiting in real time. Where the store can be shared, the waiters are spread over two instances. */
@ParameterizedClass
@EnumSource(StoreKind.class)
@Tag("slow")
class WaitingTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final LockService one;
    private final LockService other;

    WaitingTest(StoreKind kind) {
        Supplier<LeaseStore> namespace = kind.namespace();
        one = new LockService(namespace.get(), 1000, MemoryBudget.ofHeap());
        other = kind.isShared() ? new LockService(namespace.get(), 1000, MemoryBudget.ofHeap()) : one;
    }

    @AfterEach
    void closeInstances() {
        Stream.of(one, other).distinct().forEach(LockService::close);
    }

    static LeaseRequest request(long ttlMs, long waitMs, String key, String... names) {
        return LeaseRequest.of(
                new LeaseRequests.Acquire(List.of(names), ttlMs, waitMs, null, null, null, null, null),
                Caller.ANYONE,
                key);
    }

    private static CompletableFuture<LeaseInfo> queue(LockService instance, String... names) {
        return instance.acquire(request(60_000, 60_000, null, names), () -> false);
    }

    private int waiters() {
        return one.listings().withPrefix("", "", 1000, Caller.ANYONE).waiters().size();
    }

    @Test
    void waitersAreServedInTheOrderOfTheirArrival() {
        LeaseInfo holder = queue(one, "x").join();
        List<CompletableFuture<LeaseInfo>> queue = IntStream.range(0, 8)
                .mapToObj(i -> queue(i % 2 == 0 ? other : one, "x"))
                .toList();

        for (int turn = 0; turn < queue.size(); turn++) {
            assertThat(queue.subList(turn, queue.size())).noneMatch(CompletableFuture::isDone);
            one.release(Caller.ANYONE, holder.ownToken(), 0, null);
            assertThat(queue.get(turn)).succeedsWithin(PATIENCE);
            holder = queue.get(turn).join();
        }
    }

    @Test
    void anExpiryWakesTheNextWaiterWhoseTimeRunsFromItsGrant() {
        one.acquire(request(1200, 0, null, "x"), () -> false).join();

        LeaseInfo next =
                other.acquire(request(60_000, 20_000, null, "x"), () -> false).join();

        assertThat(next.expiresInMs()).isGreaterThan(59_000);
    }

    @Test
    void requestsInOppositeOrderNeverDeadlock() {
        AtomicInteger inside = new AtomicInteger();
        Function<List<String>, CompletableFuture<Void>> worker = names -> CompletableFuture.runAsync(
                () -> {
                    LockService instance = names.get(0).equals("a") ? one : other;
                    for (int round = 0; round < 10; round++) {
                        LeaseInfo lease =
                                queue(instance, names.toArray(String[]::new)).join();
                        assertThat(inside.incrementAndGet()).isEqualTo(1);
                        inside.decrementAndGet();
                        instance.release(Caller.ANYONE, lease.ownToken(), 0, null);
                    }
                },
                task -> new Thread(task).start());

        assertThat(CompletableFuture.allOf(worker.apply(List.of("a", "b")), worker.apply(List.of("b", "a"))))
                .succeedsWithin(PATIENCE);
    }

    @Test
    void waitersThatHangUpLeaveTheQueue() {
        LeaseInfo holder = queue(one, "x").join();
        AtomicBoolean gone = new AtomicBoolean();
        List<CompletableFuture<LeaseInfo>> ghosts = IntStream.range(0, 50)
                .mapToObj(i -> other.acquire(request(600_000, 600_000, null, "x"), gone::get))
                .toList();
        CompletableFuture<LeaseInfo> patient = queue(one, "x");

        gone.set(true);
        one.release(Caller.ANYONE, holder.ownToken(), 0, null);

        assertThat(patient).succeedsWithin(PATIENCE);
        await().until(() -> ghosts.stream().allMatch(CompletableFuture::isCompletedExceptionally));
    }

    @Test
    void aWaiterWithAKeyKeepsItsPlaceBetweenSlicesAndNeverWaitsOnItself() {
        String key = Secrets.random();
        LeaseInfo holder = queue(one, "x").join();
        CompletableFuture<LeaseInfo> firstSlice = one.acquire(request(60_000, 200, key, "x"), () -> false);
        CompletableFuture<LeaseInfo> later = queue(one, "x");
        assertThatThrownBy(firstSlice::join).hasMessageContaining("was not granted");

        CompletableFuture<LeaseInfo> secondSlice = other.acquire(request(60_000, 60_000, key, "x"), () -> false);
        assertThat(waiters()).isEqualTo(2);
        one.release(Caller.ANYONE, holder.ownToken(), 0, null);

        assertThat(secondSlice).succeedsWithin(PATIENCE);
        assertThat(one.acquire(request(60_000, 60_000, key, "x"), () -> false)
                        .join()
                        .token())
                .isEqualTo(secondSlice.join().token());
        assertThat(later).isNotDone();
    }

    @Test
    void aWaiterOutlastsTheLifeOfItsPlace() {
        one.acquire(request(LeaseStore.WAITER_TTL_MS + 1500, 0, null, "x"), () -> false)
                .join();
        CompletableFuture<LeaseInfo> first = queue(other, "x");
        await().pollDelay(Duration.ofMillis(LeaseStore.WAITER_TTL_MS + 500)).until(() -> true);
        CompletableFuture<LeaseInfo> second = queue(one, "x");

        assertThat(first).succeedsWithin(PATIENCE);
        assertThat(second).isNotDone();
    }

    @Test
    void keepingOneNameHandsTheOthersOver() {
        Token job = one.acquire(request(60_000, 0, null, "job", "output"), () -> false)
                .join()
                .ownToken();
        CompletableFuture<LeaseInfo> editor = one.acquire(request(60_000, 60_000, null, "output"), () -> false);
        assertThatThrownBy(() -> one.release(Caller.ANYONE, job, 60_000, List.of("other")))
                .hasMessageContaining("own names");

        one.release(Caller.ANYONE, job, 60_000, List.of("job"));

        assertThat(editor).succeedsWithin(Duration.ofSeconds(20));
        assertThatThrownBy(() -> one.acquire(request(1000, 0, null, "job"), () -> false))
                .hasMessageContaining("not granted");
        one.revoke(Caller.ANYONE, job.number());
        assertThat(one.listings().withPrefix("", "", 9, Caller.ANYONE).leases())
                .extracting(LeaseInfo::names)
                .containsExactly(List.of("output"));
    }

    private static CompletableFuture<LeaseInfo> queueShared(LockService instance) {
        var shared = new LeaseRequests.Acquire(List.of("x"), 60_000L, 60_000L, null, null, null, "shared", null);
        return instance.acquire(LeaseRequest.of(shared, Caller.ANYONE, null), () -> false);
    }

    @Test
    void laterReadersWaitBehindAWriterAndAllFollowItsRelease() {
        LeaseInfo reader = queueShared(one).join();
        CompletableFuture<LeaseInfo> writer = queue(other, "x");
        List<CompletableFuture<LeaseInfo>> later = IntStream.range(0, 8)
                .mapToObj(i -> queueShared(i % 2 == 0 ? other : one))
                .toList();
        assertThat(waiters()).isEqualTo(9);

        one.release(Caller.ANYONE, reader.ownToken(), 0, null);
        assertThat(writer).succeedsWithin(PATIENCE);
        assertThat(later).noneMatch(CompletableFuture::isDone);

        one.release(Caller.ANYONE, writer.join().ownToken(), 0, null);
        assertThat(later).allSatisfy(each -> assertThat(each).succeedsWithin(PATIENCE));
    }
}

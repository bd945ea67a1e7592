package io.fencegate.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.protocol.Caller;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseListing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives each store with seeded random commands, and compares every answer with the {@link ReferenceModel}. */
@ParameterizedClass
@EnumSource(StoreKind.class)
class LeaseModelTest {
    private static final List<String> NAMES =
            List.of("a", "a/", "a/b", "a/b/", "a/b/c", "a/d", "ab", "a b", "é/", "é/😀", "z");
    private static final int STEPS = 400;

    private final StoreKind.Stopped clock;
    private final LeaseStore store;
    private final ReferenceModel model = new ReferenceModel();
    private final Map<String, List<String>> namesById = new TreeMap<>();
    private final Map<String, Long> numbers = new HashMap<>();
    private final Set<String> woken = ConcurrentHashMap.newKeySet();
    private Random random;

    LeaseModelTest(StoreKind kind) {
        clock = new StoreKind.Stopped(kind);
        store = clock.open();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void everyAnswerIsTheReferenceModels(long seed) {
        random = new Random(seed);
        for (int id = 0; id < 14; id++) {
            namesById.put(
                    "id" + id,
                    random.ints(1 + random.nextInt(2), 0, NAMES.size())
                            .distinct()
                            .mapToObj(NAMES::get)
                            .toList());
        }
        try (store) {
            store.onWake(woken::add);
            for (int step = 0; step < STEPS; step++) {
                clock.advance(random.nextInt(4) == 0 ? 100L * random.nextInt(8) : 0);
                model.at(clock.nowMs());
                try {
                    step("id" + random.nextInt(namesById.size()));
                    await().pollInSameThread()
                            .pollDelay(Duration.ZERO)
                            .pollInterval(Duration.ofMillis(1))
                            .until(() -> woken.containsAll(model.due()));
                    woken.retainAll(model.due());
                } catch (AssertionError | RuntimeException e) {
                    throw new AssertionError("Seed " + seed + " fails at step " + step, e);
                }
            }
        }
        assertThat(numbers).as("requests that were granted at some point").hasSizeGreaterThan(namesById.size() / 2);
    }

    private void step(String id) {
        long number = numbers.getOrDefault(id, 1L);
        long millis = 500L * random.nextInt(4);
        switch (random.nextInt(12)) {
            case 0, 1, 2, 3 -> {
                var acquire = new Command.Acquire(
                        id, namesById.get(id), id, 100 + millis, 1000L * random.nextInt(3), random.nextInt(3) > 0);
                LeaseInfo lease = store.execute(acquire).lease();
                same(lease, model.acquire(acquire));
                if (lease != null) {
                    numbers.put(id, lease.number());
                }
            }
            case 4 ->
                same(
                        store.execute(new Command.Renew(id, number, millis)).lease(),
                        model.live(id, number).map(lease -> model.renew(lease, millis)));
            case 5 -> same(store.execute(new Command.Check(id, number)).lease(), model.live(id, number));
            case 6 -> {
                var release = new Command.Release(id, number, random.nextBoolean() ? 0 : millis);
                assertThat(store.execute(release)).isEqualTo(model.release(release));
            }
            case 7 ->
                assertThat(store.execute(new Command.Revoke(number)))
                        .isEqualTo(model.leases.removeIf(lease -> lease.number == number));
            case 8 ->
                assertThat(store.execute(new Command.Leave(List.of(id), millis)))
                        .isEqualTo(model.leave(id, millis));
            case 9 -> {
                List<String> ids = namesById.keySet().stream()
                        .filter(any -> random.nextBoolean())
                        .toList();
                assertThat(store.execute(new Command.KeepAlive(ids)).ids()).isEqualTo(model.keepAlive(ids));
            }
            case 10 -> {
                store.execute(new Command.Floor(number + millis));
                model.lastNumber = Math.max(model.lastNumber, number + millis);
                assertThat(store.execute(new Command.Sweep())).isEqualTo(model.untilNextDeadline());
            }
            default -> sameListing(random.nextBoolean() ? "" : NAMES.get(random.nextInt(NAMES.size())));
        }
    }

    private void same(LeaseInfo actual, Optional<ReferenceModel.Entry> expected) {
        assertThat(Optional.ofNullable(actual)
                        .map(lease -> List.of(lease.number(), lease.names(), lease.expiresInMs())))
                .isEqualTo(expected.map(lease -> List.of(lease.number, lease.names, lease.deadline - clock.nowMs())));
    }

    private void sameListing(String prefix) {
        List<String> holders = new ArrayList<>();
        SortedMap<Long, String> waiters = new TreeMap<>();
        for (String cursor = ""; cursor != null; ) {
            LeaseListing page = new Listings(store).withPrefix(prefix, cursor, 2, Caller.ANYONE);
            page.leases().forEach(lease -> holders.add(lease.owner()));
            page.waiters()
                    .forEach(waiter -> assertThat(waiters.put(waiter.ticket(), waiter.owner()))
                            .isNull());
            cursor = page.cursor();
        }
        Function<List<ReferenceModel.Entry>, List<String>> matching = entries -> entries.stream()
                .filter(entry -> entry.names.stream().anyMatch(name -> name.startsWith(prefix)))
                .map(entry -> entry.id)
                .toList();
        assertThat(holders).containsExactlyInAnyOrderElementsOf(matching.apply(model.leases));
        assertThat(waiters.values()).containsExactlyElementsOf(matching.apply(model.waiters));
    }
}

package io.fencegate.locks;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.internal.Parallel;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Replies;
import io.fencegate.locks.store.Result;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Commands that share a script call or a commit end as they would one by one. */
class SharedCallsTest {
    private static final List<String> NAMES = List.of("a", "a/", "a/b", "a/c", "z");

    @ParameterizedTest
    @CsvSource({"REDIS,10", "EMBEDDED,1"})
    void randomCommandsGiveTheSameRepliesTogetherAsAlone(StoreKind kind, int seeds) {
        for (int seed = 0; seed < seeds; seed++) {
            Random random = new Random(seed);
            StoreKind.Stopped oneClock = new StoreKind.Stopped(kind);
            StoreKind.Stopped otherClock = new StoreKind.Stopped(kind);
            Map<String, Long> numbers = new HashMap<>();
            try (LeaseStore alone = oneClock.open();
                    LeaseStore together = otherClock.open()) {
                for (int round = 0; round < 20; round++) {
                    List<Command<?>> commands = new ArrayList<>();
                    List<Result> expected = new ArrayList<>();
                    for (int i = random.nextInt(16); i >= 0; i--) {
                        Command<?> command = any(random, numbers);
                        Object reply = alone.execute(command);
                        if (command instanceof Command.Acquire acquire
                                && ((Replies.Acquisition) reply).lease() != null) {
                            numbers.put(
                                    acquire.id(),
                                    ((Replies.Acquisition) reply).lease().number());
                        }
                        commands.add(command);
                        expected.add(Result.of(reply));
                    }

                    assertThat(together.executeAll(commands))
                            .as("seed %d: %s", seed, commands)
                            .isEqualTo(expected);
                    long millis = 300L * random.nextInt(3);
                    List.of(oneClock, otherClock).forEach(clock -> clock.advance(millis));
                }
            }
            assertThat(numbers).isNotEmpty();
        }
    }

    private static Command<?> any(Random random, Map<String, Long> numbers) {
        int client = random.nextInt(10);
        String id = "id" + client;
        long number = numbers.getOrDefault(id, 1L);
        return switch (random.nextInt(9)) {
            case 0, 1, 2 -> new Command.Release(id, number, 0);
            case 3 -> new Command.Renew(id, number, 0);
            case 4 -> new Command.Check(id, number);
            case 5 -> new Command.Floor(number + random.nextInt(20));
            default ->
                new Command.Acquire(
                        id,
                        List.of(NAMES.get(client % NAMES.size())),
                        "owner",
                        client < 3 ? LeaseMode.SHARED : LeaseMode.EXCLUSIVE,
                        null,
                        1000,
                        0,
                        random.nextInt(4) == 0);
        };
    }

    @ParameterizedTest
    @EnumSource(names = {"REDIS", "EMBEDDED"})
    void eachOfManyThreadsGetsItsOwnReply(StoreKind kind) {
        Set<Long> numbers = ConcurrentHashMap.newKeySet();
        try (LeaseStore store = new StoreKind.Stopped(kind).open()) {
            Parallel.forEach(IntStream.range(0, 500).iterator(), 32, RuntimeException.class, i -> {
                LeaseInfo lease = store.execute(new Command.Acquire(
                                "id" + i, List.of("n" + i), "owner", LeaseMode.EXCLUSIVE, null, 1000, 0, false))
                        .lease();
                if (lease.names().equals(List.of("n" + i))) {
                    numbers.add(lease.number());
                }
            });
        }

        assertThat(numbers).hasSize(500);
    }
}

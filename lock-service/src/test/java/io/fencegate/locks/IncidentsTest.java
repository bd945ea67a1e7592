package io.fencegate.locks;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.common.Caller;
import io.fencegate.common.MemoryBudget;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.view.EventListings;
import io.fencegate.locks.view.NameFilter;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.LeaseMode;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ordinary events do not push refusals and lost leases out. */
@Tag("slow")
class IncidentsTest {
    @ParameterizedTest
    @CsvSource({"MEMORY,5001", "REDIS,5001", "S3,101"})
    void aLateWriterIsStillNamedWhenItsEventsAreLongGone(StoreKind kind, int unrelated) {
        StoreKind.Stopped clock = new StoreKind.Stopped(kind);
        LeaseStore store = clock.open();
        try (LockService locks = new LockService(store, 1, MemoryBudget.ofHeap())) {
            Function<String, Long> take = name -> store.execute(new Command.Acquire(
                            name, List.of(name), "owner of " + name, LeaseMode.EXCLUSIVE, null, 1000, 0, false))
                    .lease()
                    .number();
            Runnable busy = () -> IntStream.range(0, unrelated)
                    .forEach(i -> store.execute(new Command.Release("other", take.apply("other"), 0)));
            long late = take.apply("x");
            clock.advance(1500);
            busy.run();

            locks.noteRefusal(
                    Caller.ANYONE, new Event.Refusal("x", late, "stale-token", late + 1, "key", null, "next"));
            busy.run();

            Function<Boolean, List<Event>> events = incidents -> locks.events()
                    .page(
                            new EventListings.Selection(NameFilter.containing("x"), incidents, Instant.MAX),
                            "",
                            10,
                            Caller.ANYONE)
                    .events();
            assertThat(events.apply(false)).isEmpty();
            assertThat(events.apply(true))
                    .extracting(event -> event.reason() + ", " + event.owner() + ", " + event.heldMs())
                    .containsExactly("stale-token, owner of x, null", "expired, owner of x, 1000");
        }
    }
}

package io.fencegate.locks;

import static io.fencegate.protocol.ProblemCode.FORBIDDEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.fencegate.common.Caller;
import io.fencegate.common.MemoryBudget;
import io.fencegate.internal.Threads;
import io.fencegate.locks.table.LocalLeaseStore;
import io.fencegate.locks.view.EventListings;
import io.fencegate.locks.view.NameFilter;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.Token;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The lock service checks its callers itself, whichever front door they came through. */
class LockServiceAccessTest {
    private static final Caller READER = new Caller("reader", Caller.Role.READ, List.of());
    private static final Caller WRITER = new Caller("writer", Caller.Role.WRITE, List.of());
    private static final Caller TEAM_ADMIN = new Caller("lead", Caller.Role.ADMIN, List.of(new LockName("team/")));

    private final MemoryBudget memory = MemoryBudget.ofHeap();

    @AutoClose
    private final LockService locks =
            new LockService(LocalLeaseStore.inMemory(InstantSource.system(), memory), 10, memory);

    private final Token token = acquire(Caller.ANYONE, 0, "secret", "team/a").ownToken();

    private LeaseInfo acquire(Caller caller, long waitMs, String... names) {
        return locks.acquire(
                        caller,
                        new LeaseRequests.Acquire(List.of(names), null, waitMs, null, null, null, null, null),
                        null,
                        () -> false)
                .join();
    }

    @Test
    void eachCallNeedsItsRoleAndItsPrefixes() {
        Event.Refusal refusal = new Event.Refusal("secret", 1, "stale-token", null, null, null, null);

        assertThat(List.<ThrowingCallable>of(
                        () -> acquire(READER, 0, "free"),
                        () -> acquire(TEAM_ADMIN, 0, "team/b", "free"),
                        () -> locks.renew(READER, token, null),
                        () -> locks.release(READER, token, 0, null),
                        () -> locks.revoke(WRITER, token.number()),
                        () -> locks.revoke(TEAM_ADMIN, token.number()),
                        () -> locks.floor(WRITER, 1),
                        () -> locks.floor(TEAM_ADMIN, 1),
                        () -> locks.repair(WRITER, 1),
                        () -> locks.repair(TEAM_ADMIN, 1),
                        () -> locks.noteRefusal(WRITER, refusal),
                        () -> locks.noteRefusal(TEAM_ADMIN, refusal),
                        () -> locks.listings().covering(new LockName("secret"), "", 1, TEAM_ADMIN)))
                .allSatisfy(call -> assertThat(catchThrowableOfType(RefusedException.class, call)
                                .code())
                        .isEqualTo(FORBIDDEN));
        assertThat(locks.events()
                        .page(new EventListings.Selection(NameFilter.ALL, false, Instant.MAX), "", 9, Caller.ANYONE)
                        .events())
                .extracting(Event::type)
                .containsExactly(Event.GRANTED);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1})
    void aRefusalNamesOnlyWhatTheCallerMaySee(long waitMs) {
        var refusal = (RefusedException) Threads.unwrapped(catchThrowable(() -> acquire(TEAM_ADMIN, waitMs, "team/")));

        assertThat(refusal.holders()).extracting(LeaseInfo::names).containsExactly(List.of("team/a"));
    }
}

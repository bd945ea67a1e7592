package io.fencegate.locks;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Replies;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseMode;
import io.fencegate.protocol.Limits;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What every lease store must do. */
@ParameterizedClass
@EnumSource(StoreKind.class)
@Tag("slow")
class LeaseStoreContractTest {
    private final StoreKind kind;
    private final StoreKind.Stopped clock;
    private LeaseStore store;

    LeaseStoreContractTest(StoreKind kind) {
        this.kind = kind;
        this.clock = new StoreKind.Stopped(kind);
        this.store = clock.open();
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    private Replies.Acquisition ask(String id, boolean queue, String... names) {
        return store.execute(
                new Command.Acquire(id, List.of(names), "owner of " + id, LeaseMode.EXCLUSIVE, null, 1000, 0, queue));
    }

    private LeaseInfo take(String id, String... names) {
        return ask(id, false, names).lease();
    }

    private boolean isLive(String id, LeaseInfo lease) {
        return store.execute(new Command.Check(id, lease.number())).lease() != null;
    }

    private boolean release(String id, LeaseInfo lease) {
        return store.execute(new Command.Release(id, lease.number(), 0));
    }

    private List<String> history() {
        return store.execute(new Command.History(false, Limits.MAX_TOKEN_NUMBER, 100)).events().stream()
                .map(event -> requireNonNullElse(event.reason(), event.type()))
                .toList();
    }

    @Test
    void onlyTheMarkerOfAFolderIsGrantedAheadOfAWaiter() {
        String marker = "w/" + FilePath.MARKER;
        take("job", "w/table/");
        ask("waiter", true, "w/");

        assertThat(take("file", "w/x" + FilePath.MARKER)).isNull();
        assertThat(take("both", marker, "w/file")).isNull();
        assertThat(take("marker", marker)).isNotNull();
        assertThat(take("second", marker)).isNull();
    }

    @Test
    void aLeaseHoldsAllItsNamesOrNone() {
        LeaseInfo first = take("a", "x", "日本/\"é\" 😀");

        assertThat(ask("b", false, "free", "日本/\"é\" 😀").holders()).containsExactly(first);
        assertThat(take("c", "free").number()).isEqualTo(first.number() + 1);
    }

    @Test
    void aFolderConflictsWithWhatIsAboveAndBelowItAndNothingElse() {
        take("a", "tables/orders/");

        assertThat(Stream.of("tables/", "tables/orders/", "tables/orders/x/y", "tables/orders/x/")
                        .map(name -> take("b", name)))
                .containsOnlyNulls();
        assertThat(take("c", "tables/orders", "tables/orders2/", "tables")).isNotNull();
    }

    @Test
    void aLeaseEndsAtItsDeadlineUnlessRenewed() {
        LeaseInfo lease = take("a", "x");
        clock.advance(999);
        assertThat(store.execute(new Command.Renew("a", lease.number(), 500))
                        .lease()
                        .expiresInMs())
                .isEqualTo(500);
        clock.advance(499);
        assertThat(isLive("a", lease)).isTrue();

        clock.advance(1);
        assertThat(isLive("a", lease)).isFalse();
        assertThat(store.execute(new Command.Renew("a", lease.number(), 0)).lease())
                .isNull();
        assertThat(history()).containsExactly("expired", "granted");
    }

    @Test
    void noRenewalReachesPastMaxHold() {
        LeaseInfo lease = store.execute(
                        new Command.Acquire("a", List.of("x"), "", LeaseMode.EXCLUSIVE, null, 1000, 1500, false))
                .lease();
        clock.advance(900);
        assertThat(store.execute(new Command.Renew("a", lease.number(), 0))
                        .lease()
                        .expiresInMs())
                .isEqualTo(600);
        assertThat(store.execute(new Command.Sweep())).isEqualTo(600);

        clock.advance(600);
        assertThat(history()).containsExactly("max-hold", "granted");
    }

    @Test
    void lateCommandsOfAnOldHolderLeaveTheNextOneAlone() {
        LeaseInfo old = take("a", "x");
        release("a", old);
        LeaseInfo next = take("b", "x");

        assertThat(release("a", old)).isFalse();
        assertThat(release("a", next)).isFalse();
        assertThat(store.execute(new Command.Revoke(old.number()))).isFalse();
        assertThat(isLive("b", next)).isTrue();
    }

    @Test
    void aKeptLeaseHasADeadTokenAndBlocksUntilItIsRevoked() {
        LeaseInfo lease = take("a", "x");
        store.execute(new Command.Release("a", lease.number(), 60_000));
        clock.advance(30_000);

        assertThat(isLive("a", lease)).isFalse();
        assertThat(ask("a", false, "x").holders()).singleElement().matches(LeaseInfo::kept);
        assertThat(store.execute(new Command.Revoke(lease.number()))).isTrue();
        assertThat(take("b", "x")).isNotNull();
    }

    @Test
    void numbersFollowTheClockAndTheFloorExactly() {
        assertThat(take("a", "x").number()).isEqualTo(clock.nowMs() * 1000);

        store.execute(new Command.Floor(Limits.MAX_FLOOR - 1));
        store.execute(new Command.Floor(7));
        assertThat(take("b", "y").number()).isEqualTo(Limits.MAX_FLOOR);
        assertThat(take("c", "z").number()).isEqualTo(Limits.MAX_FLOOR + 1);
    }

    @Test
    void aRestartKeepsLeasesOrAtLeastTheOrderOfNumbers() {
        LeaseInfo before = take("a", "x");
        store.close();
        clock.advance(kind == StoreKind.MEMORY ? 1 : -5000);
        store = clock.open();

        assertThat(isLive("a", before)).isEqualTo(kind != StoreKind.MEMORY);
        assertThat(take("b", "y").number()).isGreaterThan(before.number());
    }

    @Test
    void waitersAreWokenInOrderAndNobodyPassesThem() {
        List<String> woken = new CopyOnWriteArrayList<>();
        store.onWake(woken::add);
        LeaseInfo holder = take("a", "t/x");
        ask("folder", true, "t/");
        ask("file", true, "t/y");
        ask("folder", true, "t/");

        release("a", holder);

        await().untilAsserted(() -> assertThat(woken).containsExactly("folder"));
        assertThat(take("newcomer", "t/z")).isNull();
        assertThat(ask("file", true, "t/y").lease()).isNull();
        LeaseInfo granted = ask("folder", true, "t/").lease();
        assertThat(ask("folder", true, "t/").lease()).isNotNull().isEqualTo(granted);
    }

    @Test
    void thePlacesOfADeadInstanceLapseTogether() {
        take("a", "x");
        IntStream.range(0, 250).parallel().forEach(dead -> ask("dead" + dead, true, "x"));
        clock.advance(LeaseStore.WAITER_TTL_MS - 1);
        assertThat(ask("alive", true, "x").lease()).isNull();

        clock.advance(1);
        assertThat(ask("alive", true, "x").lease()).isNotNull();
    }
}

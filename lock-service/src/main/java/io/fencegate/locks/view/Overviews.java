package io.fencegate.locks.view;

import io.fencegate.common.Caller;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Replies;
import io.fencegate.locks.store.Scan;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.Overview;
import io.fencegate.protocol.Overview.Contention;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Makes the {@link Overview} of a namespace. Its cost does not grow with the number of leases. */
public final class Overviews {
    private static final int SHOWN = 10;
    private static final int BATCH = 50;

    /** Kept leases, and those that the caller may not see, are passed over. */
    private static final int OLDEST_SEARCHED = 2000;

    private static final int RECENT_EVENTS = 500;

    /** A name that drops out of these has few waiters, so the order of the first ones stays right. */
    private static final int NAMES_COUNTED = 2000;

    private static final Comparator<Contention> MOST_FIRST = Comparator.comparingInt(
                    (Contention one) -> -one.waiting() - one.recentWaits())
            .thenComparing(Contention::name);

    private final LeaseStore store;

    /** Reads that store. */
    public Overviews(LeaseStore store) {
        this.store = store;
    }

    /** As it is now. */
    public Overview of(Caller caller) {
        Replies.Totals totals = store.execute(new Command.Totals());
        return new Overview(
                totals.leases(), totals.waiters(), totals.minutes(), longestHeld(caller), mostContended(caller));
    }

    private List<LeaseInfo> longestHeld(Caller caller) {
        Function<Long, List<LeaseInfo>> batch =
                after -> store.execute(new Command.ListOldest(after, BATCH)).leases();
        return Stream.iterate(
                        batch.apply(0L),
                        last -> !last.isEmpty(),
                        last -> last.size() < BATCH
                                ? List.of()
                                : batch.apply(last.get(BATCH - 1).number()))
                .flatMap(List::stream)
                .limit(OLDEST_SEARCHED)
                .map(caller::visible)
                .filter(lease -> !lease.kept() && !lease.names().isEmpty())
                .limit(SHOWN)
                .toList();
    }

    private List<Contention> mostContended(Caller caller) {
        Map<String, Contention> byName = new HashMap<>();
        Consumer<Contention> count = one -> {
            if (caller.isVisible(one.name())) {
                byName.merge(
                        one.name(),
                        one,
                        (old, more) -> new Contention(
                                old.name(),
                                old.waiting() + more.waiting(),
                                old.recentWaits() + more.recentWaits(),
                                Math.max(old.longestWaitMs(), more.longestWaitMs())));
            }
            if (byName.size() > NAMES_COUNTED) {
                byName.values().stream()
                        .sorted(MOST_FIRST)
                        .skip(NAMES_COUNTED / 2)
                        .map(Contention::name)
                        .filter(name -> !name.equals(one.name()))
                        .toList()
                        .forEach(byName::remove);
            }
        };
        IndexReader.ofWaiters(store)
                .keysAfter(NameFilter.ALL, "")
                .forEach(key -> count.accept(new Contention(Scan.nameOf(key), 1, 0, 0)));
        new EventListings(store).latest().limit(RECENT_EVENTS).forEach(event -> {
            Long waited = event.waitedMs();
            if (waited != null) {
                event.names().forEach(name -> count.accept(new Contention(name, 0, 1, waited)));
            }
        });
        return byName.values().stream().sorted(MOST_FIRST).limit(SHOWN).toList();
    }
}

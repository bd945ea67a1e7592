package io.fencegate.locks.view;

import io.fencegate.common.Caller;
import io.fencegate.common.Cursors;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Replies;
import io.fencegate.locks.store.Scan;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseListing.WaiterInfo;
import io.fencegate.protocol.LeaseMode;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.QueueListing;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Lists waiters with their places, and who is in their way. It reads the keys of the whole queue, and the rows of one page. */
public final class QueueListings {
    /** Each waiter of a page costs a look at the holders, and comes with up to five lists of 16 KiB of names. */
    public static final int MOST_PER_PAGE = 25;

    private static final int HOLDERS_SHOWN = 3;

    private final IndexReader<LeaseInfo> leases;
    private final IndexReader<WaiterInfo> waiters;

    /** A waiter of the page, and the earlier ones that it conflicts with. */
    private static final class Standing {
        final WaiterInfo waiter;

        /** By their indexes among all waiters, because one can conflict with it on several names. */
        final BitSet ahead = new BitSet();

        long lastTicketAhead;
        String lastKeyAhead = "";

        Standing(WaiterInfo waiter) {
            this.waiter = waiter;
        }

        void meet(String key, long ticket, int index) {
            if (ticket < waiter.ticket() && areRivals(waiter.mode(), Scan.modeOf(key))) {
                ahead.set(index);
                if (ticket > lastTicketAhead) {
                    lastTicketAhead = ticket;
                    lastKeyAhead = key;
                }
            }
        }
    }

    /** Reads that store. */
    public QueueListings(LeaseStore store) {
        this.leases = IndexReader.ofLeases(store);
        this.waiters = IndexReader.ofWaiters(store);
    }

    private static boolean areRivals(LeaseMode one, LeaseMode other) {
        return one != LeaseMode.SHARED || other != LeaseMode.SHARED;
    }

    /** One page of those with a name that the filter wants. The first cursor is empty. */
    public QueueListing page(NameFilter filter, String cursor, int limit, Caller caller) {
        if (!cursor.matches("[0-9]{0,15}")) {
            throw Cursors.invalid();
        }
        long after = cursor.isEmpty() ? 0 : Long.parseLong(cursor);
        Set<Long> all = new HashSet<>();
        NavigableMap<Long, String> first = new TreeMap<>();
        waiters.keysAfter(filter, "")
                .filter(key -> caller.isVisible(Scan.nameOf(key)))
                .forEach(key -> {
                    long ticket = Scan.ticketOf(key);
                    if (all.add(ticket) && ticket > after) {
                        first.put(ticket, key);
                        if (first.size() > limit) {
                            first.pollLastEntry();
                        }
                    }
                });
        boolean more = !first.isEmpty() && Collections.max(all) > first.lastKey();
        return new QueueListing(
                all.size(),
                places(first.values(), caller),
                more ? first.lastKey().toString() : null);
    }

    private List<QueueListing.Place> places(Collection<String> keys, Caller caller) {
        List<Standing> page = waiters.rowsOf(keys).stream()
                .map(Replies.Row::value)
                .sorted(Comparator.comparingLong(WaiterInfo::ticket))
                .map(Standing::new)
                .toList();
        if (!page.isEmpty()) {
            findThoseAhead(page);
        }
        Map<Long, WaiterInfo> ahead = new HashMap<>();
        waiters
                .rowsOf(page.stream()
                        .map(standing -> standing.lastKeyAhead)
                        .filter(key -> !key.isEmpty())
                        .toList())
                .stream()
                .map(row -> visible(row.value(), caller))
                .filter(waiter -> !waiter.names().isEmpty())
                .forEach(waiter -> ahead.put(waiter.ticket(), waiter));
        Map<Map.Entry<List<String>, LeaseMode>, List<LeaseInfo>> holders = new HashMap<>();
        return page.stream()
                .map(standing -> {
                    WaiterInfo waiter = visible(standing.waiter, caller);
                    return new QueueListing.Place(
                            waiter,
                            standing.ahead.cardinality() + 1,
                            holders.computeIfAbsent(
                                    Map.entry(waiter.names(), waiter.mode()), same -> holdersInTheWay(waiter, caller)),
                            ahead.get(standing.lastTicketAhead));
                })
                .toList();
    }

    private static WaiterInfo visible(WaiterInfo waiter, Caller caller) {
        return waiter.withNames(caller.visible(waiter.names()));
    }

    private void findThoseAhead(List<Standing> page) {
        NavigableMap<String, List<Standing>> byName = new TreeMap<>();
        page.forEach(standing -> standing.waiter
                .names()
                .forEach(name ->
                        byName.computeIfAbsent(name, first -> new ArrayList<>()).add(standing)));
        Map<Long, Integer> indexes = new HashMap<>();
        waiters.keysAfter(NameFilter.ALL, "").forEach(key -> {
            long ticket = Scan.ticketOf(key);
            int index = indexes.computeIfAbsent(ticket, first -> indexes.size());
            LockName name = new LockName(Scan.nameOf(key));
            name.coveringNames()
                    .forEach(above -> byName.getOrDefault(above, List.of())
                            .forEach(standing -> standing.meet(key, ticket, index)));
            if (name.isFolder()) {
                // The character 0 comes right after the slash.
                String past = name.value().substring(0, name.value().length() - 1) + "0";
                byName.subMap(name.value(), false, past, false)
                        .values()
                        .forEach(below -> below.forEach(standing -> standing.meet(key, ticket, index)));
            }
        });
    }

    private List<LeaseInfo> holdersInTheWay(WaiterInfo waiter, Caller caller) {
        List<String> rivals =
                NameFilter.overlapping(
                                waiter.names().stream().map(LockName::new).toList())
                        .keyPrefixes()
                        .stream()
                        .filter(prefix -> areRivals(waiter.mode(), Scan.modeOf(prefix)))
                        .toList();
        return leases.rows().apply(new Scan(rivals, "", HOLDERS_SHOWN)).stream()
                .map(row -> caller.visible(row.value()))
                .filter(lease -> !lease.names().isEmpty())
                .distinct()
                .toList();
    }
}

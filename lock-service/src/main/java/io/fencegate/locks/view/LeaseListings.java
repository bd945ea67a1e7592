package io.fencegate.locks.view;

import io.fencegate.common.Caller;
import io.fencegate.common.Cursors;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.HeapEstimate;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Replies;
import io.fencegate.locks.store.Scan;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseListing;
import io.fencegate.protocol.LeaseListing.WaiterInfo;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.internal.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Lists leases and waiters by their names. */
public final class LeaseListings {
    /** A lease can have 16 KiB of names, so both the rows fetched at once and a page are bounded by more than their number. */
    static final int BATCH = 100;

    static final int PAGE_BYTES = 768 * 1024;

    /** A cursor holds a position for leases and one for waiters. This one says that there are no more. */
    private static final String END = "\0";

    /** The cursor of a first page that has no waiters. */
    public static final String WITHOUT_WAITERS = Cursors.encode("\n" + END);

    private final LeaseStore store;

    /** Reads that store. */
    public LeaseListings(LeaseStore store) {
        this.store = store;
    }

    /** Those with a name that starts with the prefix. */
    public LeaseListing withPrefix(String prefix, String cursor, int limit, Caller caller) {
        return page(NameFilter.startingWith(prefix), cursor, limit, caller);
    }

    /** Those that cover the path: by its own name, or by a folder above it. */
    public LeaseListing covering(LockName path, String cursor, int limit, Caller caller) {
        caller.require(Caller.Role.READ, path);
        return page(NameFilter.covering(path), cursor, limit, caller);
    }

    /** The lease with this number, if there is one and the caller may see any of its names. */
    public LeaseListing withNumber(long number, Caller caller) {
        LeaseInfo lease = store.execute(new Command.Find(Limits.within("number", number, 0, Limits.MAX_TOKEN_NUMBER)))
                .lease();
        return new LeaseListing(
                Stream.ofNullable(lease)
                        .map(caller::visible)
                        .filter(seen -> !seen.names().isEmpty())
                        .toList(),
                List.of(),
                null);
    }

    /** Those with a name that the filter wants. Those of one mode are together, in the order of that name. */
    public LeaseListing page(NameFilter filter, String cursor, int limit, Caller caller) {
        String[] after = (cursor.isEmpty() ? "\n" : Cursors.decode(cursor)).split("\n", -1);
        if (after.length != 2) {
            throw Cursors.invalid();
        }
        Page<LeaseInfo> leases = new Page<>(filter, limit, caller, LeaseInfo::names);
        Page<WaiterInfo> waiters = new Page<>(filter, limit, caller, WaiterInfo::names);
        String nextLease = leases.fill(after[0], IndexReader.ofLeases(store));
        String nextWaiter = waiters.fill(after[1], IndexReader.ofWaiters(store));
        List<WaiterInfo> queue = waiters.found.stream()
                .map(waiter -> waiter.withNames(caller.visible(waiter.names())))
                .sorted(Comparator.comparingLong(WaiterInfo::ticket))
                .toList();
        String next =
                nextLease.equals(END) && nextWaiter.equals(END) ? null : Cursors.encode(nextLease + "\n" + nextWaiter);
        return new LeaseListing(leases.found.stream().map(caller::visible).toList(), queue, next);
    }

    private static final class Page<T> {
        private final NameFilter filter;
        private final int limit;
        private final Caller caller;
        private final Function<T, List<String>> names;
        private final List<T> found = new ArrayList<>();
        private long bytes;

        Page(NameFilter filter, int limit, Caller caller, Function<T, List<String>> names) {
            this.filter = filter.visibleTo(caller);
            this.limit = limit;
            this.caller = caller;
            this.names = names;
        }

        /** Gives the position to go on from. It is always that of a row shown, so a cursor gives no hidden name away. */
        String fill(String start, IndexReader<T> index) {
            String after = start;
            String lastShown = start;
            while (!after.equals(END)) {
                List<Replies.Row<T>> rows = index.rowsAfter(filter, after, BATCH);
                for (Replies.Row<T> row : rows) {
                    if (isFirstMatchingName(row)) {
                        if (found.size() == limit || bytes >= PAGE_BYTES) {
                            return lastShown;
                        }
                        found.add(row.value());
                        bytes += HeapEstimate.of(names.apply(row.value()));
                        lastShown = row.key();
                    }
                }
                after = rows.size() < BATCH ? END : rows.get(BATCH - 1).key();
            }
            return END;
        }

        /** An entry has a row for each of its names, and is shown at the first. */
        private boolean isFirstMatchingName(Replies.Row<T> row) {
            return caller.visible(names.apply(row.value())).stream()
                    .filter(filter::matches)
                    .min(Text.BYTE_ORDER)
                    .equals(Optional.of(Scan.nameOf(row.key())));
        }
    }
}

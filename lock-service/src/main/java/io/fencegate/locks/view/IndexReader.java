package io.fencegate.locks.view;

import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Replies;
import io.fencegate.locks.store.Scan;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseListing;
import io.fencegate.protocol.internal.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the index of leases or that of waiters, a batch at a time. */
record IndexReader<T>(Function<Scan, List<String>> keys, Function<Scan, List<Replies.Row<T>>> rows) {
    private static final int KEYS = 1000;

    static IndexReader<LeaseInfo> ofLeases(LeaseStore store) {
        return new IndexReader<>(
                scan -> store.execute(new Command.ListKeys(false, scan)).keys(),
                scan -> store.execute(new Command.ListLeases(scan)).rows());
    }

    static IndexReader<LeaseListing.WaiterInfo> ofWaiters(LeaseStore store) {
        return new IndexReader<>(
                scan -> store.execute(new Command.ListKeys(true, scan)).keys(),
                scan -> store.execute(new Command.ListWaiters(scan)).rows());
    }

    /** The keys that follow a position, in their order. They are fetched as the stream is used. */
    Stream<String> keysAfter(NameFilter filter, String after) {
        Function<String, List<String>> batch = from -> keys.apply(new Scan(filter.keyPrefixes(), from, KEYS));
        return Stream.iterate(
                        batch.apply(after),
                        last -> !last.isEmpty(),
                        last -> last.size() < KEYS ? List.of() : batch.apply(last.get(KEYS - 1)))
                .flatMap(List::stream)
                .filter(key -> !filter.searches() || filter.matches(Scan.nameOf(key)));
    }

    /** The rows that follow a position. There are fewer than the limit only at the end. */
    List<Replies.Row<T>> rowsAfter(NameFilter filter, String after, int limit) {
        if (!filter.searches()) {
            return rows.apply(new Scan(filter.keyPrefixes(), after, limit));
        }
        List<Replies.Row<T>> found = new ArrayList<>();
        String from = after;
        while (true) {
            int wanted = limit - found.size();
            List<String> matching = keysAfter(filter, from).limit(wanted).toList();
            found.addAll(rowsOf(matching));
            if (matching.size() < wanted || found.size() == limit) {
                return found;
            }
            from = matching.get(wanted - 1);
        }
    }

    /** The rows of those of the keys that are still there, in the order of the index. */
    List<Replies.Row<T>> rowsOf(Collection<String> wanted) {

        List<String> prefixes =
                wanted.stream().distinct().sorted(Text.BYTE_ORDER).toList();
        return prefixes.isEmpty() ? List.of() : rows.apply(new Scan(prefixes, "", wanted.size()));
    }
}

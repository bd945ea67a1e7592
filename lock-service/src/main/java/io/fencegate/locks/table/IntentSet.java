package io.fencegate.locks.table;

import io.fencegate.locks.store.HeapEstimate;
import io.fencegate.locks.store.IntentKeys;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Replies;
import io.fencegate.locks.store.Scan;
import io.fencegate.protocol.internal.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** The intents of a {@link LeaseTable}, by their {@linkplain IntentKeys keys}, and so in the order of their paths. */
final class IntentSet {
    private final NavigableSet<String> keys = new TreeSet<>(Text.BYTE_ORDER);
    private long bytes;

    /** False if there is no room. */
    boolean add(String key) {
        if (keys.size() < LeaseStore.INTENTS && keys.add(key)) {
            bytes += HeapEstimate.of(List.of(key));
        }
        return keys.contains(key);
    }

    boolean remove(String key) {
        boolean removed = keys.remove(key);
        bytes -= removed ? HeapEstimate.of(List.of(key)) : 0;
        return removed;
    }

    /** Whether another lease has left one in the lease's folders. That lease has ended, or this one would not be live. */
    boolean anyLeftFor(Lease lease) {
        return lease.names().stream()
                .filter(name -> name.endsWith("/"))
                .anyMatch(folder ->
                        below(folder, "").anyMatch(key -> IntentKeys.parse(key).number() != lease.number()));
    }

    Replies.IntentRows scan(Scan scan, LongPredicate hasEnded) {
        List<Replies.Row<Boolean>> rows = new ArrayList<>();
        for (String prefix : scan.keyPrefixes()) {
            below(prefix, scan.after())
                    .limit(scan.limit() - rows.size())
                    .forEach(key -> rows.add(new Replies.Row<>(
                            key, hasEnded.test(IntentKeys.parse(key).number()))));
        }
        return new Replies.IntentRows(rows);
    }

    private Stream<String> below(String prefix, String after) {
        return Stream.iterate(
                keys.higher(Text.BYTE_ORDER.compare(prefix, after) > 0 ? prefix : after),
                key -> key != null && key.startsWith(prefix),
                keys::higher);
    }

    List<String> all() {
        return List.copyOf(keys);
    }

    long heapBytes() {
        return bytes;
    }
}

package io.fencegate.locks.store;

import java.util.List;

/** What leases, waiters and events take on the heap, at most. */
public final class HeapEstimate {
    private HeapEstimate() {}

    /** One copy of the names. */
    public static long of(List<String> names) {
        return names.stream()
                .mapToLong(name -> 56L + name.length() * (name.chars().allMatch(c -> c < 256) ? 1L : 2L))
                .sum();
    }

    /** A lease or waiter in a table, with a key in its index for each name. */
    public static long inTable(List<String> names) {
        return 480 + 2 * of(names) + 80L * names.size();
    }
}

package io.fencegate.locks.table;

import static java.util.Objects.requireNonNull;

import io.fencegate.locks.store.Replies;
import io.fencegate.locks.store.Scan;
import io.fencegate.protocol.LeaseMode;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.internal.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Leases or waiters, found by id, by name and by deadline, each in logarithmic time. */
final class Index<T> {
    /** How an entry is filed. Entries of one {@linkplain LockSet#group group} sort by {@code suffix}. */
    record Filing(String id, LockSet locks, String suffix, long deadline) {}

    private final Function<T, Filing> filing;
    private final Map<String, T> byId = new HashMap<>();
    private final NavigableMap<String, String> byName = new TreeMap<>(Text.BYTE_ORDER);
    private final NavigableSet<Filing> byDeadline =
            new TreeSet<>(Comparator.comparingLong(Filing::deadline).thenComparing(Filing::id));

    Index(Function<T, Filing> filing) {
        this.filing = filing;
    }

    @Nullable
    T get(String id) {
        return byId.get(id);
    }

    Collection<T> all() {
        return byId.values();
    }

    /** Adds the entry, or replaces the one with its id, which has the same names and suffix. */
    void put(T entry) {
        Filing filed = filing.apply(entry);
        T old = byId.put(filed.id(), entry);
        if (old == null) {
            filed.locks().names().forEach(name -> byName.put(filed.locks().group(name) + filed.suffix(), filed.id()));
        } else {
            byDeadline.remove(filing.apply(old));
        }
        byDeadline.add(filed);
    }

    void remove(T entry) {
        Filing filed = filing.apply(entry);
        byId.remove(filed.id());
        byDeadline.remove(filed);
        filed.locks().names().forEach(name -> byName.remove(filed.locks().group(name) + filed.suffix()));
    }

    long nextDeadline() {
        return byDeadline.isEmpty() ? Long.MAX_VALUE : byDeadline.first().deadline();
    }

    Optional<T> due(long now) {
        return nextDeadline() <= now ? Optional.of(entry(byDeadline.first().id())) : Optional.empty();
    }

    /** Whether each group of these modes whose name overlaps this one passes the test, which also gets its first entry. */
    boolean allGroups(List<LeaseMode> modes, String name, BiPredicate<String, T> test) {
        boolean exclusiveOnly = byName.isEmpty() || byName.firstKey().charAt(0) >= ' ';
        for (String covering : new LockName(name).coveringNames()) {
            for (LeaseMode mode : modes) {
                String prefix =
                        Scan.mark(mode) + (covering.equals(name) && name.endsWith("/") ? name : Scan.exactly(covering));
                Map.Entry<String, String> first =
                        exclusiveOnly && mode != LeaseMode.EXCLUSIVE ? null : byName.ceilingEntry(prefix);
                while (first != null && first.getKey().startsWith(prefix)) {
                    String group = first.getKey().substring(0, first.getKey().lastIndexOf(Scan.SEPARATOR) + 1);
                    if (!test.test(group, entry(first.getValue()))) {
                        return false;
                    }
                    first = byName.ceilingEntry(after(group));
                }
            }
        }
        return true;
    }

    /** The entries of a group, in order. They are fetched as they are asked for. */
    Stream<T> group(String group) {
        // A stream of a sub-map would count all of it first.
        Iterator<String> ids = byName.subMap(group, after(group)).values().iterator();
        return Stream.generate(() -> ids).takeWhile(Iterator::hasNext).map(rest -> entry(rest.next()));
    }

    private static String after(String group) {
        return group.substring(0, group.length() - 1) + (char) (Scan.SEPARATOR + 1);
    }

    <V> List<Replies.Row<V>> scan(Scan scan, Function<T, V> view) {
        return rows(scan, (key, id) -> new Replies.Row<>(key, view.apply(entry(id))));
    }

    List<String> keys(Scan scan) {
        return rows(scan, (key, id) -> key);
    }

    private <R> List<R> rows(Scan scan, BiFunction<String, String, R> ofKeyAndId) {
        List<R> rows = new ArrayList<>();
        for (String prefix : scan.keyPrefixes()) {
            boolean fromStart = Text.BYTE_ORDER.compare(prefix, scan.after()) > 0;
            for (Map.Entry<String, String> row :
                    byName.tailMap(fromStart ? prefix : scan.after(), fromStart).entrySet()) {
                if (rows.size() == scan.limit() || !row.getKey().startsWith(prefix)) {
                    break;
                }
                rows.add(ofKeyAndId.apply(row.getKey(), row.getValue()));
            }
        }
        return rows;
    }

    private T entry(String id) {
        return requireNonNull(byId.get(id));
    }
}

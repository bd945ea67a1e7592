package io.fencegate.locks.store;

import io.fencegate.protocol.LeaseMode;
import io.fencegate.protocol.internal.Text;
import java.util.List;
import java.util.stream.Stream;

/**
 * Part of an index that has one key for each name of each lease or waiter. A key is the mark of its mode, the name, a
 * tab, for a semaphore its permits and another tab, and a suffix. Marks and tabs sort before every character of a name,
 * and the suffixes of waiters sort in the order of their arrival.
 *
 * @param keyPrefixes in ascending order, none the start of another
 */
public record Scan(List<String> keyPrefixes, String after, int limit) {
    public static final char SEPARATOR = '\t';

    /** It gives all tickets 16 digits. */
    private static final long FIRST_TICKET = 1_000_000_000_000_000L;

    /** What the keys of this mode start with. It keeps the modes apart, so that a reader never has to look at other readers. */
    public static String mark(LeaseMode mode) {
        return switch (mode) {
            case EXCLUSIVE -> "";
            case SHARED -> "\1";
            case SEMAPHORE -> "\2";
        };
    }

    /** The prefixes of the keys, in every mode, of the names that start with one of these. */
    public static List<String> inEveryMode(List<String> namePrefixes) {
        return namePrefixes.contains("")
                ? List.of("")
                : Stream.of(LeaseMode.values())
                        .flatMap(mode -> namePrefixes.stream().map(prefix -> mark(mode) + prefix))
                        .sorted(Text.BYTE_ORDER)
                        .toList();
    }

    /** The prefix of the keys of this name, and of no longer one. */
    public static String exactly(String name) {
        return name + SEPARATOR;
    }

    /** The mode of the lease or waiter that a key is for. */
    public static LeaseMode modeOf(String key) {
        return key.startsWith(mark(LeaseMode.SHARED))
                ? LeaseMode.SHARED
                : key.startsWith(mark(LeaseMode.SEMAPHORE)) ? LeaseMode.SEMAPHORE : LeaseMode.EXCLUSIVE;
    }

    /** The suffix of a waiter's keys. */
    public static String waiterSuffix(long ticket, String id) {
        return (FIRST_TICKET + ticket) + id;
    }

    /** The ticket in a waiter's key. */
    public static long ticketOf(String key) {
        int suffix = key.lastIndexOf(SEPARATOR) + 1;
        return Long.parseLong(key, suffix, suffix + 16, 10) - FIRST_TICKET;
    }

    /** The name that a key is for. */
    public static String nameOf(String key) {
        return key.substring(key.charAt(0) < ' ' ? 1 : 0, key.indexOf(SEPARATOR));
    }
}

package io.fencegate.locks.store;

import java.util.List;

/**
 * Part of an index that has one key for each name of each lease or waiter: the name, a tab, and a suffix. A tab sorts
 * before every character of a name, and the suffixes of waiters sort in the order of their arrival.
 *
 * @param keyPrefixes in ascending order, none the start of another
 */
public record Scan(List<String> keyPrefixes, String after, int limit) {
    public static final char SEPARATOR = '\t';

    /** The prefix of the keys of this name, and of no longer one. */
    public static String exactly(String name) {
        return name + SEPARATOR;
    }

    /** The name that a key is for. */
    public static String nameOf(String key) {
        return key.substring(0, key.indexOf(SEPARATOR));
    }
}

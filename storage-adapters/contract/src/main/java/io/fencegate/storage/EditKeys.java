package io.fencegate.storage;

import io.fencegate.protocol.FilePath;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Digests of the Idempotency-Keys of a path's latest edits, oldest first. */
public record EditKeys(List<String> keys) {
    public static final EditKeys NONE = new EditKeys(List.of());
    public static final int WINDOW = 1000;

    /** Whether older keys may have been forgotten. Once that is so, it stays so. */
    public boolean isFull() {
        return keys.size() >= WINDOW;
    }

    /** Fails with {@code write-conflict} if one of the keys has applied, so that no edit applies twice. */
    public void requireNew(List<String> added, FilePath path) {
        if (!added.isEmpty() && !Collections.disjoint(Set.copyOf(added), keys)) {
            throw Failures.writeConflict(path);
        }
    }

    /** These keys and then the added ones, without those that fall out of the {@link #WINDOW}. */
    public EditKeys plus(List<String> added) {
        List<String> all = Stream.concat(keys.stream(), added.stream()).toList();
        return new EditKeys(List.copyOf(all.subList(Math.max(0, all.size() - WINDOW), all.size())));
    }
}

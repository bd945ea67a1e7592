package io.fencegate.storage;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.FilePath;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Digests of the Idempotency-Keys of a path's latest edits, oldest first. A <i>mark</i> is a place in the sequence of
 * all the path's keys: the number of those that came before it.
 *
 * @param forgotten how many keys came before these, or null for none
 */
public record EditKeys(List<String> keys, @Nullable Long forgotten) {
    public static final EditKeys NONE = new EditKeys(List.of(), null);

    public static final int WINDOW = 1000;

    /** The place after the newest key. */
    public long mark() {
        return requireNonNullElse(forgotten, 0L) + keys.size();
    }

    /** Whether every key that came after the mark is among these. */
    public boolean remembersAllSince(long mark) {
        return mark <= mark() && mark() - keys.size() <= mark;
    }

    /** Fails with {@code write-conflict} if one of the version's keys has or may have applied, so that no edit applies twice. */
    public void requireNew(NewVersion version, FilePath path) {
        if (!version.editKeys().isEmpty()
                && !(remembersAllSince(version.editMark())
                        && Collections.disjoint(Set.copyOf(version.editKeys()), keys))) {
            throw Failures.writeConflict(path);
        }
    }

    /** These keys and then the added ones, without those that fall out of the {@link #WINDOW}. */
    public EditKeys plus(List<String> added) {
        List<String> all = Stream.concat(keys.stream(), added.stream()).toList();
        List<String> kept = List.copyOf(all.subList(Math.max(0, all.size() - WINDOW), all.size()));
        long before = mark() + added.size() - kept.size();
        return new EditKeys(kept, before == 0 ? null : before);
    }
}

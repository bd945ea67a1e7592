package io.fencegate.locks.table;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.locks.store.Scan;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The names that a lease holds or a request wants, and how it shares them. Only a semaphore has permits above zero. */
record LockSet(List<String> names, LeaseMode mode, int permits) {
    /** What format 1 stored has no mode, and is exclusive. */
    static LockSet of(List<String> names, @Nullable LeaseMode mode, @Nullable Integer permits) {
        return new LockSet(names, requireNonNullElse(mode, LeaseMode.EXCLUSIVE), requireNonNullElse(permits, 0));
    }

    /** What the index keys start with of all that hold or want the name in this same way. */
    String group(String name) {
        return Scan.mark(mode) + Scan.exactly(name) + (permits == 0 ? "" : Scan.exactly(Integer.toString(permits)));
    }

    /** The modes that can be in its way, and that it can be in the way of. */
    List<LeaseMode> rivals() {
        return mode == LeaseMode.SHARED
                ? List.of(LeaseMode.EXCLUSIVE, LeaseMode.SEMAPHORE)
                : List.of(LeaseMode.values());
    }

    boolean isOneMarker() {
        return names.size() == 1 && names.get(0).endsWith("/" + FilePath.MARKER);
    }
}

package io.fencegate.storage;

import org.jspecify.annotations.Nullable;

/** The caller's conditions for a change. Either method refuses the change by throwing, and may be called again. */
public interface Guard {
    /** Sees the file that the change would replace, or null if there is none. */
    void checkCurrent(@Nullable FileInfo current);

    /** The last step before the commit. */
    void beforeCommit();
}

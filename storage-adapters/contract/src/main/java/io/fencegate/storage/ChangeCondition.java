package io.fencegate.storage;

import org.jspecify.annotations.Nullable;

/** What the caller requires of the file that a change replaces or deletes. */
@FunctionalInterface
public interface ChangeCondition {
    /** Accepts any file, and none. */
    ChangeCondition NONE = current -> {};

    /**
     * Refuses the change by throwing. A store may call it more than once, with a later version.
     *
     * @param current null if there is no file
     */
    void check(@Nullable FileInfo current);
}

package io.fencegate.common;

/** A setting that can change while the server runs. */
public interface Reloadable<T> {
    /** The last good one. */
    T current();

    /** Looks for a change now. */
    void refresh();
}

package io.fencegate.locks.table;

/** Where a {@link LocalLeaseStore} keeps what must outlive its process. Waiters do not: they hang up with it. */
interface Journal extends AutoCloseable {
    Journal NONE = new Journal() {};

    default Snapshot load() {
        return Snapshot.EMPTY;
    }

    /** Durable on return, and all or nothing. */
    default void append(Changes changes, long lastNumber) {}

    @Override
    default void close() {}
}

package io.fencegate.locks.table;

/** Where a {@link LocalLeaseStore} keeps what must outlive its process. Waiters do not: they hang up with it. */
interface Journal extends AutoCloseable {
    Journal NONE = new Journal() {
        @Override
        public Snapshot load() {
            return Snapshot.EMPTY;
        }

        @Override
        public void append(Changes changes, long lastNumber) {}

        @Override
        public void close() {}
    };

    Snapshot load();

    /** Durable on return, and all or nothing. */
    void append(Changes changes, long lastNumber);

    @Override
    void close();
}

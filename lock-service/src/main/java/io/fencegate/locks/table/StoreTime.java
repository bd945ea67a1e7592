package io.fencegate.locks.table;

import java.time.Instant;
import java.util.concurrent.TimeUnit;

/**
 * The store's clock in microseconds, as a range where it is known only roughly. Deadlines are set from the latest
 * reading and enforced by the earliest, so that doubt makes a lease longer and never shorter.
 */
public record StoreTime(long earliestMicros, long latestMicros) {
    /** A time that is known without doubt. */
    public static StoreTime exactly(Instant now) {
        long micros = TimeUnit.SECONDS.toMicros(now.getEpochSecond()) + now.getNano() / 1000;
        return new StoreTime(micros, micros);
    }

    long earliestMs() {
        return earliestMicros / 1000;
    }

    long latestMs() {
        return latestMicros / 1000;
    }
}

package io.fencegate.locks.blob;

import io.fencegate.locks.table.StoreTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * The object store's time, from its Date headers and this machine's monotonic clock. The wall clock plays no part, so
 * it can be as wrong as it likes. Each header bounds the time to a second; together they bound it more closely.
 */
final class StoreClock {
    private static final long SECOND = 1_000_000;

    /** The bounds widen by a thousandth of the time that passes, which is far more than clocks drift. */
    private static final long DRIFT_DIVISOR = 1000;

    private final long lagMicros;
    private StoreTime known = new StoreTime(0, Long.MAX_VALUE / 2);
    private long knownAtNanos;

    StoreClock(long nowNanos, Duration dateLag) {
        lagMicros = dateLag.toMillis() * 1000;
        knownAtNanos = nowNanos;
    }

    /** Takes in the Date of a request that was sent and answered at these readings of the monotonic clock. */
    void observe(Instant date, long sentNanos, long answeredNanos) {
        long earliest = date.getEpochSecond() * SECOND;
        long latest = earliest + SECOND + lagMicros + (answeredNanos - sentNanos) / 1000;
        StoreTime before = at(answeredNanos);
        StoreTime both =
                new StoreTime(Math.max(earliest, before.earliestMicros()), Math.min(latest, before.latestMicros()));
        // If they disagree, the store's clock was set or this machine slept. The news is right.
        known = both.earliestMicros() <= both.latestMicros() ? both : new StoreTime(earliest, latest);
        knownAtNanos = answeredNanos;
    }

    StoreTime at(long nanos) {
        long passed = (nanos - knownAtNanos) / 1000;
        return new StoreTime(
                known.earliestMicros() + passed - passed / DRIFT_DIVISOR,
                known.latestMicros() + passed + passed / DRIFT_DIVISOR);
    }

    Duration age(long nanos) {
        return Duration.ofNanos(nanos - knownAtNanos);
    }

    Duration doubt() {
        return Duration.of(known.latestMicros() - known.earliestMicros(), ChronoUnit.MICROS);
    }
}

package io.fencegate.common;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The pause before a retry: it doubles from 50 ms to a second, with jitter. */
public final class Backoff {
    private Backoff() {}

    /** The pause after this many attempts in a row have failed. */
    public static Duration after(int failures) {
        long millis = Math.min(1000, 25L << Math.min(failures, 6));
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(millis * 3 / 4, millis + 1));
    }
}

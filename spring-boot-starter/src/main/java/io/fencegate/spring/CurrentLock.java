package io.fencegate.spring;

import io.fencegate.client.Lease;
import org.jspecify.annotations.Nullable;

/** The lock of the innermost {@link Locked} method that is running on this thread. */
public final class CurrentLock {
    private static final ThreadLocal<LockProvider.@Nullable Lock> CURRENT = new ThreadLocal<>();

    private CurrentLock() {}

    public static LockProvider.Lock get() {
        LockProvider.Lock lock = CURRENT.get();
        if (lock == null) {
            throw new IllegalStateException("No @Locked method is running on this thread. ");
        }
        return lock;
    }

    /** The fencing number, to store and compare in your own database. */
    public static long number() {
        return get().number();
    }

    public static Lease lease() {
        return get().lease().orElseThrow(() -> new IllegalStateException("The current lock is not a Fencegate lease"));
    }

    /** Gives the lock that was current before. */
    static LockProvider.@Nullable Lock swap(LockProvider.@Nullable Lock lock) {
        LockProvider.Lock outer = CURRENT.get();
        if (lock == null) {
            CURRENT.remove();
        } else {
            CURRENT.set(lock);
        }
        return outer;
    }
}

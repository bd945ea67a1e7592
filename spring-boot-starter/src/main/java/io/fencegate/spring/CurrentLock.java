package io.fencegate.spring;

import io.fencegate.client.Lease;
import org.jspecify.annotations.Nullable;

/** The lock of the innermost {@link Locked} method that is running on this thread. */
public final class CurrentLock {
    private static final ThreadLocal<LockProvider.@Nullable Lock> CURRENT = new ThreadLocal<>();

    private CurrentLock() {}

    /**
     * The lock, from whichever provider.
     *
     * @throws IllegalStateException if no such method is running on this thread
     */
    public static LockProvider.Lock get() {
        LockProvider.Lock lock = CURRENT.get();
        if (lock == null) {
            throw new IllegalStateException("No @Locked method is running on this thread.");
        }
        return lock;
    }

    /**
     * The fencing number, to store and compare in your own database.
     *
     * @throws IllegalStateException if no such method is running on this thread
     */
    public static long number() {
        return get().number();
    }

    /**
     * The lease, through which files are read and written. Do not release it.
     *
     * @throws IllegalStateException if no such method is running on this thread, or its lock is not Fencegate's
     */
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

package io.fencegate.spring;

import io.fencegate.client.Lease;
import io.fencegate.client.LeaseLostException;
import io.fencegate.client.LossReason;
import io.fencegate.protocol.LeaseMode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes the locks behind {@link Locked}. A primary bean of this type replaces Fencegate's; others are chosen by name. */
@FunctionalInterface
public interface LockProvider {
    /**
     * What to lock, and how.
     *
     * @param mode a provider that knows only exclusive locks may ignore it, which lets fewer calls run at once
     * @param permits for a semaphore, and otherwise zero
     * @param refresh null for the provider's default, and zero for no renewal
     */
    record Request(
            List<String> names,
            Duration ttl,
            Duration waitUpTo,
            @Nullable Duration refresh,
            Duration keepFor,
            LeaseMode mode,
            int permits) {}

    /** A lock that is held. It may be released on another thread than the one that took it. */
    interface Lock {
        /** The fencing number: higher than that of every earlier holder. */
        long number();

        /** Whether the lock is still held, as far as is known without asking a server. */
        boolean isHeld();

        /** The lease, if the lock is one of Fencegate's. */
        default Optional<Lease> lease() {
            return Optional.empty();
        }

        /**
         * Makes sure that the lock is still held. It is called before each commit, and when the method returns.
         *
         * @throws LeaseLostException if it is not
         */
        default void verify() {
            if (!isHeld()) {
                throw new LeaseLostException(LossReason.ENDED, "Lock " + number() + " is lost.");
            }
        }

        /** Called before the release if the work has failed, so that {@link Request#keepFor} does not block its retry. */
        default void cancelKeep() {}

        /**
         * Gives the lock back. It is called once. An exception is logged, and does not reach the caller of the method.
         */
        void release();
    }

    /** Takes all the names, or throws {@link io.fencegate.client.LockBusyException} when the wait is over. */
    Lock acquire(Request request);
}

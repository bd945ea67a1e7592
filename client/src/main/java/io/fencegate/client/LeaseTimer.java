package io.fencegate.client;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fencegate.protocol.LeaseInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Knows whether a lease is still held, by this machine's monotonic clock.
 *
 * <p>Its time is counted from before the request that granted or renewed it was sent, less a margin. So it runs out
 * here before it can at the lock service, whatever the network and the two wall clocks do.
 */
final class LeaseTimer {
    private static final Duration LONGEST_MARGIN = Duration.ofSeconds(3);

    private final Session session;
    private final long number;
    private final List<Consumer<LossReason>> listeners = new ArrayList<>();
    private long deadline;
    private LossReason whenDue = LossReason.EXPIRED;
    private @Nullable Future<?> alarm;
    private @Nullable LossReason lost;
    private boolean released;

    LeaseTimer(Session session, long number) {
        this.session = session;
        this.number = number;
    }

    /** Takes in an answer of the lock service to a request that was sent at that time. */
    synchronized void confirm(LeaseInfo lease, long sentAt, boolean limited) {
        if (!isHeld()) {
            return;
        }
        long left = MILLISECONDS.toNanos(lease.expiresInMs());
        setAlarm(sentAt + left - margin(MILLISECONDS.toNanos(lease.ttlMs()), left));
        whenDue = limited && lease.expiresInMs() < lease.ttlMs() ? LossReason.MAX_HOLD : LossReason.EXPIRED;
    }

    /** A renewal for a shorter time may apply although its answer is lost. */
    synchronized void expectNoMoreThan(Duration ttl, long sentAt) {
        long latest = sentAt + ttl.toNanos() - margin(ttl.toNanos(), ttl.toNanos());
        if (alarm != null && isHeld() && latest - deadline < 0) {
            setAlarm(latest);
        }
    }

    private static long margin(long ttlNanos, long leftNanos) {
        return Math.min(ttlNanos / 10, Math.min(leftNanos / 2, LONGEST_MARGIN.toNanos()));
    }

    private void setAlarm(long at) {
        deadline = at;
        stopAlarm();
        alarm = session.timer.schedule(this::isHeld, at - System.nanoTime(), NANOSECONDS);
    }

    /** Looks at the clock itself, since a process that has just woken may ask before its alarm has rung. */
    synchronized boolean isHeld() {
        if (alarm != null && System.nanoTime() - deadline >= 0) {
            lose(whenDue);
        }
        return lost == null && !released;
    }

    synchronized void requireHeld() {
        if (!isHeld()) {
            LossReason reason = requireNonNullElse(lost, LossReason.ENDED);
            throw new LeaseLostException(
                    reason,
                    "Lease " + number
                            + (lost == null
                                    ? " has been released."
                                    : " is lost (" + reason + "). Take a new lease and read again."));
        }
    }

    synchronized Optional<LossReason> loss() {
        isHeld();
        return Optional.ofNullable(lost);
    }

    synchronized void lose(LossReason reason) {
        if (lost == null && !released) {
            lost = reason;
            stopAlarm();
            if (listeners.isEmpty()) {
                session.workers.execute(
                        () -> Session.LOG.log(System.Logger.Level.WARNING, "Lease " + number + " is lost: " + reason));
            }
            listeners.forEach(listener -> session.workers.execute(() -> listener.accept(reason)));
        }
    }

    synchronized void onLost(Consumer<LossReason> listener) {
        loss().ifPresentOrElse(
                        reason -> session.workers.execute(() -> listener.accept(reason)),
                        () -> listeners.add(listener));
    }

    /** False if it had been released before. */
    synchronized boolean release() {
        boolean first = !released;
        isHeld();
        released = true;
        stopAlarm();
        return first;
    }

    private void stopAlarm() {
        if (alarm != null) {
            alarm.cancel(false);
        }
    }
}

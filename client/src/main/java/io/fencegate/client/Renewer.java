package io.fencegate.client;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fencegate.internal.http.Call;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.Token;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Renews one lease for as long as it is held. A failed renewal is tried again, sooner. */
final class Renewer {
    private final Session session;
    private final Token token;
    private final LeaseTimer timer;
    private final LockRequest.Terms terms;

    /** One renewal at a time: with different lengths, the last to arrive must be the last to be counted. */
    private final ReentrantLock turn = new ReentrantLock();

    private volatile Duration ttl;
    private volatile @Nullable Future<?> next;

    Renewer(Session session, Token token, LeaseTimer timer, LockRequest.Terms terms) {
        this.session = session;
        this.token = token;
        this.timer = timer;
        this.terms = terms;
        this.ttl = terms.ttl;
    }

    private Duration interval() {
        return terms.renewEvery.filter(chosen -> chosen.compareTo(ttl) < 0).orElse(ttl.dividedBy(3));
    }

    void start() {
        scheduleIn(interval());
    }

    private synchronized void scheduleIn(Duration delay) {
        stop();
        if (terms.renews && timer.isHeld()) {
            next = session.timer.schedule(
                    () -> session.workers.execute(this::renewInBackground), delay.toNanos(), NANOSECONDS);
        }
    }

    synchronized void stop() {
        Future<?> scheduled = next;
        if (scheduled != null) {
            scheduled.cancel(false);
        }
    }

    private void renewInBackground() {
        try {
            // One attempt at each lock service.
            renew(null, new RetryPolicy(session.transport.lockServices(), Duration.ZERO, Duration.ZERO));
        } catch (RuntimeException e) {
            Session.LOG.log(System.Logger.Level.DEBUG, "Could not renew lease " + token, e);
            scheduleIn(Collections.min(List.of(interval().dividedBy(4), Duration.ofSeconds(1))));
        }
    }

    void renew(@Nullable Duration newTtl, RetryPolicy retries) {
        turn.lock();
        try {
            timer.requireHeld();
            Duration wanted = requireNonNullElse(newTtl, ttl);
            // Short enough that a silent server leaves time to ask another.
            Duration limit = Collections.min(
                    List.of(session.transport.timeout(), ttl.dividedBy(4).plusMillis(25)));
            Call call = Call.post("leases/renew", new LeaseRequests.Renew(wanted.toMillis()))
                    .token(token)
                    .timeout(limit)
                    .retries(retries::pauseAfter);
            long sentAt = System.nanoTime();
            timer.expectNoMoreThan(wanted, sentAt);
            timer.confirm(session.shared.renew(call, token, wanted.toMillis()), sentAt, terms.maxHold.isPresent());
            ttl = wanted;
            timer.requireHeld();
            start();
        } catch (LeaseLostException e) {
            timer.lose(e.reason());
            throw e;
        } finally {
            turn.unlock();
        }
    }
}

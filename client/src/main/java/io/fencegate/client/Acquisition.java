package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.UNKNOWN_ROUTE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fencegate.internal.http.Call;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseMode;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.internal.Secrets;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** One wait for a lease. All its requests share an Idempotency-Key, so they share one place in the queue and one lease. */
final class Acquisition {
    /** Shorter than the idle timeout of common load balancers. */
    private static final Duration LONGEST_REQUEST = Duration.ofSeconds(20);

    private final Session session;
    private final List<String> names;
    private final LockRequest.Terms terms;
    private final String key = Secrets.random();
    private final long deadline;
    private boolean unsettled;

    Acquisition(Session session, List<String> names, LockRequest.Terms terms) {
        this.session = session;
        this.names = names;
        this.terms = terms;
        this.deadline = System.nanoTime() + terms.wait.toNanos();
    }

    Lease run() {
        Lease lease = granted();
        try {
            if (unsettled) {
                settleFolders(lease);
            }
            return lease;
        } catch (RuntimeException e) {
            lease.cancelKeep();
            lease.close();
            throw e;
        }
    }

    /** Any request with the token has the gateway settle them. A client that knows only a lock service has no files to guard. */
    private static void settleFolders(Lease lease) {
        try {
            lease.settleFolders();
        } catch (FencegateException e) {
            if (e.code() != UNKNOWN_ROUTE) {
                throw e;
            }
        }
    }

    private Lease granted() {
        RetryPolicy retries = session.retries;
        for (int failures = 0; ; ) {
            long sentAt = System.nanoTime();
            Duration left = Duration.ofNanos(Math.max(0, deadline - sentAt));
            boolean last = left.compareTo(LONGEST_REQUEST) <= 0;
            try {
                return withFreshTime(ask(last ? left : LONGEST_REQUEST, last), sentAt);
            } catch (LockBusyException busy) {
                if (last) {
                    throw busy;
                }
            } catch (UnavailableException | LeaseLostException setback) {
                failures++;
                if (failures >= retries.maxAttempts() && System.nanoTime() - deadline >= 0) {
                    throw setback;
                }
                // Under two seconds, for which the place in the queue is kept, unless a proxy asks for more.
                Duration own = Collections.min(List.of(retries.delayAfter(failures), Duration.ofSeconds(1)));
                pause(
                        setback instanceof UnavailableException busy
                                ? Collections.max(List.of(own, busy.retryAfter))
                                : own);
            } catch (FencegateException e) {
                giveUpIfInterrupted(e);
                throw e;
            }
        }
    }

    /** Throws the failure if it is an interrupt, and gives back what may have been granted. */
    void giveUpIfInterrupted(FencegateException failure) {
        if (failure.getCause() instanceof InterruptedException) {
            session.workers.execute(this::abandon);
            throw failure;
        }
    }

    /** Makes the call one attempt of this acquisition. */
    Call withKey(Call call) {
        return call.header(Headers.IDEMPOTENCY_KEY, key).retries(RetryPolicy.NONE::pauseAfter);
    }

    private LeaseInfo ask(Duration wait, boolean last) {
        Long maxHoldMs = terms.maxHold.map(Duration::toMillis).orElse(null);
        var body = new LeaseRequests.Acquire(
                names,
                terms.ttl.toMillis(),
                wait.toMillis(),
                maxHoldMs,
                terms.owner,
                !last,
                terms.mode == LeaseMode.SHARED ? terms.mode.code() : null,
                terms.mode == LeaseMode.SEMAPHORE ? terms.permits : null);
        Call call = withKey(Call.post("leases", body))
                .timeout(session.transport.timeout().plus(wait));
        return session.shared.acquire(call, body, key);
    }

    /** Time is counted from before the request. After a wait that would leave too little, so a renewal starts it anew. */
    Lease withFreshTime(LeaseInfo grant, long sentAt) {
        unsettled = grant.unsettled();
        long now = System.nanoTime();
        long surelyLeftMs = grant.expiresInMs() - NANOSECONDS.toMillis(now - sentAt);
        if (surelyLeftMs
                > Math.min(grant.ttlMs(), terms.maxHold.orElse(terms.ttl).toMillis()) * 0.9) {
            return Lease.granted(session, grant, sentAt, terms);
        }
        Call renew = Call.post("leases/renew", Map.of()).token(grant.ownToken()).retries(RetryPolicy.NONE::pauseAfter);
        return Lease.granted(session, session.transport.json(renew, LeaseInfo.class), now, terms);
    }

    /** The grant may have crossed with the interrupt. Nobody renews it, but others need not wait for it to run out. */
    private void abandon() {
        try {
            session.transport.send(Call.post("leases/release", Map.of())
                    .token(ask(Duration.ofMillis(1), true).ownToken()));
        } catch (FencegateException notGranted) {
            Session.LOG.log(System.Logger.Level.DEBUG, "Nothing to give back after an interrupt", notGranted);
        }
    }

    private void pause(Duration time) {
        try {
            MILLISECONDS.sleep(time.toMillis());
        } catch (InterruptedException e) {
            session.workers.execute(this::abandon);
            throw FencegateException.interrupted(e);
        }
    }
}

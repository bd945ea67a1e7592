package io.fencegate.gateway;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.Token;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A lease that the gateway takes by itself, for a caller that brought no token. It is used for one piece of work. */
public final class OwnLease {
    private static final Logger LOG = LoggerFactory.getLogger(OwnLease.class);

    /** Short, so that a gateway that dies does not block the path for long. */
    private static final long TTL_MS = 3000;

    private final Leases leases;
    private final Token token;

    private OwnLease(Leases leases, Token token) {
        this.leases = leases;
        this.token = token;
    }

    /**
     * Queues for the path like any client. No thread is held during the wait, and the lease expires unless it is
     * {@linkplain #use used} at once. The result fails as that of {@link Leases#acquire} does.
     */
    public static CompletableFuture<OwnLease> acquire(Leases leases, FilePath path, String owner, long waitMs) {
        return leases.acquire(
                        new LeaseRequests.Acquire(List.of(path.value()), TTL_MS, waitMs, null, owner, null, null, null))
                .thenApply(token -> new OwnLease(leases, token));
    }

    /** Runs the work with the lease's token, renews the lease meanwhile, and releases it whatever the work does. */
    public <T> T use(ScheduledExecutorService renewals, Function<Token, T> work) {
        Future<?> renewal =
                renewals.scheduleWithFixedDelay(() -> orLetExpire(leases::renew), TTL_MS / 3, TTL_MS / 3, MILLISECONDS);
        try {
            return work.apply(token);
        } finally {
            renewal.cancel(false);
            orLetExpire(leases::release);
        }
    }

    private void orLetExpire(Consumer<Token> call) {
        try {
            call.accept(token);
        } catch (ProblemException e) {
            LOG.debug("The gateway's own lease {} is left to expire", token, e);
        }
    }
}

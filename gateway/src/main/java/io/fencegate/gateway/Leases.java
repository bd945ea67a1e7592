package io.fencegate.gateway;

import io.fencegate.protocol.Event;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.Token;
import java.util.concurrent.CompletableFuture;

/**
 * The lock service as a gateway sees it, in the same process or over HTTP. Each method fails with {@code unavailable}
 * if it cannot be asked.
 */
public interface Leases {
    /** The lease, if it is live and covers the path. Otherwise fails with {@code lease-ended} or {@code not-covered}. */
    LeaseInfo check(Token token, FilePath path);

    /** Has the service issue only numbers above this fence from now on. */
    void repair(long fence);

    /** Adds a refused write to the events. */
    void noteRefusal(Event.Refusal refusal);

    /**
     * Takes a lease of the gateway's own, without holding a thread. Fails with {@code lock-held} when the wait is over.
     */
    CompletableFuture<Token> acquire(LeaseRequests.Acquire request);

    /** Extends the lease by its TTL, or fails with {@code lease-ended}. */
    void renew(Token token);

    /** Ends the lease, or fails with {@code lease-ended}. */
    void release(Token token);
}

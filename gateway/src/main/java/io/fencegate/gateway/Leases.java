package io.fencegate.gateway;

import io.fencegate.protocol.Event;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.Token;
import java.util.concurrent.CompletableFuture;

/** The lock service as a gateway sees it. Each method fails with {@code unavailable} if it cannot be asked. */
public interface Leases {
    /** The lease, if it is live and covers the path. Otherwise fails with {@code lease-ended} or {@code not-covered}. */
    LeaseInfo check(Token token, FilePath path);

    /** Has the service issue only numbers above this fence from now on. */
    void repair(long fence);

    void noteRefusal(Event.Refusal refusal);

    /** A lease of the gateway's own, or {@code lock-held}. */
    CompletableFuture<Token> acquire(LeaseRequests.Acquire request);

    void renew(Token token);

    void release(Token token);
}

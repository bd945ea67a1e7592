package io.fencegate.server;

import io.fencegate.common.Caller;
import io.fencegate.gateway.Leases;
import io.fencegate.locks.LeaseRequest;
import io.fencegate.locks.LockService;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.Token;
import java.util.concurrent.CompletableFuture;

/** The lock service of the same process, as its gateway sees it. */
record InProcessLeases(LockService locks) implements Leases {
    @Override
    public LeaseInfo check(Token token, FilePath path) {
        return locks.check(token, LockName.of(path));
    }

    @Override
    public void repair(long fence) {
        locks.repair(fence);
    }

    @Override
    public void noteRefusal(Event.Refusal refusal) {
        locks.noteRefusal(refusal);
    }

    @Override
    public CompletableFuture<Token> acquire(LeaseRequests.Acquire request) {
        return locks.acquire(LeaseRequest.of(request, Caller.ANYONE, null), () -> false)
                .thenApply(LeaseInfo::ownToken);
    }

    @Override
    public void renew(Token token) {
        locks.renew(token, null);
    }

    @Override
    public void release(Token token) {
        locks.release(token, 0);
    }
}

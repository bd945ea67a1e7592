package io.fencegate.locks;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.NOT_COVERED;
import static io.fencegate.protocol.ProblemCode.READ_ONLY_LEASE;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Caller;
import io.fencegate.common.Caller.Role;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.view.EventListings;
import io.fencegate.locks.view.LeaseListings;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.internal.Text;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds gateways' reports of refused writes to the events, with the owners that a gateway cannot know. */
record Refusals(LeaseStore store) {
    void note(Caller caller, Event.Refusal refusal) {
        if (refusal.path() == null || ProblemCode.fromCode(refusal.code()).isEmpty()) {
            throw BAD_REQUEST.because("A refused write has a path, a number and a problem code.");
        }
        caller.require(Role.ADMIN, new LockName(refusal.path()));
        Limits.within("number", refusal.number(), 0, Limits.MAX_TOKEN_NUMBER);
        Limits.within("fence", requireNonNullElse(refusal.fence(), 0L), 0, Limits.MAX_TOKEN_NUMBER);
        if (Stream.of(refusal.key(), refusal.owner(), refusal.successor())
                .anyMatch(text -> text != null && (Text.bytes(text) > Limits.OWNER_BYTES || !Text.isPlain(text)))) {
            throw BAD_REQUEST.because(
                    "A key or an owner may have at most %d bytes, and no control characters.", Limits.OWNER_BYTES);
        }
        store.execute(new Command.NoteRefusal(refusal.withOwners(
                refusal.owner() != null ? refusal.owner() : ownerOf(refusal),
                refusal.successor() != null ? refusal.successor() : successorOf(refusal))));
    }

    private @Nullable String successorOf(Event.Refusal refusal) {
        if (!refusal.code().equals(LEASE_ENDED.code()) && !refusal.code().equals(STALE_TOKEN.code())) {
            return null;
        }
        return new LeaseListings(store)
                        .covering(new LockName(refusal.path()), LeaseListings.WITHOUT_WAITERS, 1, Caller.ANYONE)
                        .leases()
                        .stream()
                        .filter(holder -> holder.number() > refusal.number())
                        .map(LeaseInfo::owner)
                        .findFirst()
                        .orElse(null);
    }

    /** With these two codes the token was a live lease's. Any other may be made up, and must not lead to a stranger's lease. */
    private @Nullable String ownerOf(Event.Refusal refusal) {
        if (refusal.code().equals(NOT_COVERED.code()) || refusal.code().equals(READ_ONLY_LEASE.code())) {
            LeaseInfo lease = store.execute(new Command.Find(refusal.number())).lease();
            return lease == null ? null : lease.owner();
        }
        return new EventListings(store).ownerOf(refusal).orElse(null);
    }
}

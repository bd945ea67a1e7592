package io.fencegate.locks;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Caller;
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
import org.springframework.context.annotation.Role;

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
                refusal.owner() != null ? refusal.owner() : ownerOf(refusal.number()),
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

    private @Nullable String ownerOf(long number) {
        LeaseInfo lease = store.execute(new Command.Find(number)).lease();
        return lease != null
                ? lease.owner()
                : new EventListings(store).ownerOf(number).orElse(null);
    }
}

package io.fencegate.locks.table;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Replies;
import io.fencegate.locks.store.Scan;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lease rules, as a state machine with no clock, threads or I/O of its own. Every store but Redis runs it;
 * {@code leases.lua} is its twin, and one model test holds both to the same answers.
 */
public final class LeaseTable {
    private final Index<Lease> leases =
            new Index<>(lease -> new Index.Filing(lease.id(), lease.locks(), lease.id(), lease.expiresAt()));
    private final Index<Waiter> waiters = new Index<>(waiter -> new Index.Filing(
            waiter.id(), waiter.locks(), Scan.waiterSuffix(waiter.ticket(), waiter.id()), waiter.aliveUntil()));
    private final NavigableMap<Long, Lease> byNumber = new TreeMap<>();
    private final GrantRule rule = new GrantRule(leases, waiters);
    private final IntentSet intents = new IntentSet();
    private final List<LockSet> freed = new ArrayList<>();
    private final KeyUsage leaseUsage = new KeyUsage();
    private final KeyUsage waiterUsage = new KeyUsage();
    private final Activity activity;
    private long lastNumber;
    private long lastTicket;
    private @Nullable String id;
    private Changes changes = new Changes();

    /** Starts from the snapshot, and keeps at most that many events. It is not safe for several threads. */
    public LeaseTable(Snapshot snapshot, int historySize) {
        snapshot.leases().forEach(this::save);
        snapshot.waiters().forEach(waiter -> extend(waiter, waiter.aliveUntil()));
        requireNonNullElse(snapshot.intents(), List.<String>of()).forEach(intents::add);
        activity = new Activity(snapshot, historySize);
        lastNumber = snapshot.lastNumber();
        lastTicket = snapshot.lastTicket();
        id = snapshot.id();
        changes = new Changes();
    }

    /** Removes what has expired by that time, and runs the command. */
    public <R> R apply(Command<R> command, StoreTime now) {
        expire(now.earliestMs());
        Object reply = dispatch(command, now);
        rule.forEachDue(freed, changes.woken::add);
        freed.clear();
        return command.replyType().cast(reply);
    }

    private Object dispatch(Command<?> command, StoreTime now) {
        return switch (command.type()) {
            case ACQUIRE -> acquire((Command.Acquire) command, now);
            case KEEP_ALIVE -> keepAlive(((Command.KeepAlive) command).ids(), now);
            case LEAVE -> leave((Command.Leave) command, now);
            case CHECK -> check((Command.Check) command, now);
            case RECORD_INTENT -> recordIntent((Command.RecordIntent) command, now);
            case CLEAR_INTENTS -> clearIntents(((Command.ClearIntents) command).keys());
            case LIST_INTENTS -> intents.scan(((Command.ListIntents) command).scan(), this::hasEnded);
            case FIND -> found(Optional.ofNullable(byNumber.get(((Command.Find) command).number())), now);
            case RENEW -> renew((Command.Renew) command, now);
            case RELEASE -> release((Command.Release) command, now);
            case REVOKE -> revoke(((Command.Revoke) command).number(), now);
            case FLOOR -> floor(((Command.Floor) command).number());
            case IDENTIFY -> identify(((Command.Identify) command).proposed());
            case NOTE_REFUSAL -> noteRefusal(((Command.NoteRefusal) command).refusal(), now);
            case SWEEP -> untilNextDeadline(now);
            case LIST_LEASES ->
                new Replies.LeaseRows(leases.scan(((Command.ListLeases) command).scan(), lease -> lease.info(now)));
            case LIST_WAITERS ->
                new Replies.WaiterRows(waiters.scan(((Command.ListWaiters) command).scan(), Waiter::info));
            case HISTORY -> history((Command.History) command);
            case LIST_KEYS -> keys((Command.ListKeys) command);
            case LIST_OLDEST -> oldest((Command.ListOldest) command, now);
            case TOTALS ->
                new Replies.Totals(leases.all().size(), waiters.all().size(), activity.lastMinutes(now.earliestMs()));
        };
    }

    private String identify(String proposed) {
        if (id == null) {
            id = proposed;
            changes.id = proposed;
        }
        return id;
    }

    private Replies.Events history(Command.History request) {
        return (request.incidents() ? activity.incidents() : activity.events()).page(request);
    }

    private Replies.Keys keys(Command.ListKeys request) {
        return new Replies.Keys((request.waiters() ? waiters : leases).keys(request.scan()));
    }

    private Replies.Oldest oldest(Command.ListOldest request, StoreTime now) {
        // A stream of a sub-map would count all of it first.
        return new Replies.Oldest(Stream.iterate(
                        byNumber.higherEntry(request.after()),
                        Objects::nonNull,
                        entry -> byNumber.higherEntry(entry.getKey()))
                .limit(request.limit())
                .map(entry -> entry.getValue().info(now))
                .toList());
    }

    private Replies.Checked check(Command.Check request, StoreTime now) {
        Optional<Lease> live = live(request.id(), request.number());
        return new Replies.Checked(live.map(lease -> forHolder(lease, now)).orElse(null), lastNumber);
    }

    private LeaseInfo forHolder(Lease lease, StoreTime now) {
        return lease.info(now, intents.anyLeftFor(lease));
    }

    private Replies.Recorded recordIntent(Command.RecordIntent request, StoreTime now) {
        Lease lease = live(request.id(), request.number()).orElse(null);
        boolean recorded = lease != null && lease.locks().mode() == LeaseMode.EXCLUSIVE && intents.add(request.key());
        if (recorded) {
            changes.intents.put(request.key(), true);
        }
        return new Replies.Recorded(lease == null ? null : lease.info(now), recorded);
    }

    private boolean clearIntents(List<String> keys) {
        List<String> cleared = keys.stream().filter(intents::remove).toList();
        cleared.forEach(key -> changes.intents.put(key, false));
        return !cleared.isEmpty();
    }

    private boolean hasEnded(long number) {
        Lease lease = byNumber.get(number);
        return lease == null || lease.kept();
    }

    private Replies.Found renew(Command.Renew request, StoreTime now) {
        Optional<Lease> live = live(request.id(), request.number());
        return found(live.map(lease -> save(lease.renewed(request.ttlMs(), now.latestMs()))), now);
    }

    private boolean noteRefusal(Event.Refusal refusal, StoreTime now) {
        Instant at = Instant.ofEpochMilli(now.earliestMs());
        List<String> path = List.of(refusal.path());
        record(new Event(
                at,
                Event.REFUSED,
                refusal.number(),
                path,
                refusal.owner(),
                refusal.code(),
                refusal.fence(),
                refusal.successor(),
                refusal.key(),
                null,
                null));
        return true;
    }

    private long untilNextDeadline(StoreTime now) {
        long next = Math.min(leases.nextDeadline(), waiters.nextDeadline());
        return next == Long.MAX_VALUE ? -1 : next - now.earliestMs();
    }

    private Replies.Acquisition acquire(Command.Acquire request, StoreTime now) {
        Lease own = leases.get(request.id());
        if (own != null && !own.kept()) {
            return new Replies.Acquisition(forHolder(own, now), List.of());
        }
        LockSet wanted = LockSet.of(request.names(), request.mode(), request.permits());
        Waiter place = waiters.get(request.id());
        if (rule.allows(wanted, place == null ? GrantRule.ticketOfNewRequest(wanted) : place.ticket())) {
            // A waiter that becomes a holder frees nothing. A kept lease that shares its names gives its id up.
            Optional.ofNullable(place).ifPresent(this::unqueue);
            Optional.ofNullable(own).ifPresent(this::remove);
            return new Replies.Acquisition(forHolder(grant(request, place, now), now), List.of());
        }
        if (request.queue()) {
            Waiter waiter = place != null
                    ? place
                    : new Waiter(
                            request.id(),
                            ++lastTicket,
                            request.names(),
                            request.owner(),
                            now.earliestMs(),
                            0,
                            request.mode(),
                            request.permits(),
                            request.share().key());
            extend(waiter, now.latestMs() + LeaseStore.WAITER_TTL_MS);
        }
        return new Replies.Acquisition(
                null,
                rule.holdersInTheWay(wanted).stream()
                        .map(holder -> holder.info(now))
                        .toList());
    }

    private Lease grant(Command.Acquire request, @Nullable Waiter place, StoreTime now) {
        // Following the clock keeps numbers rising after the whole state is lost.
        floor(Math.max(lastNumber + 1, now.earliestMicros()));
        Lease lease = Lease.granted(request, lastNumber, now);
        record(lease.grantedEvent(place));
        return save(lease);
    }

    private Optional<Lease> live(String id, long number) {
        return Optional.ofNullable(leases.get(id)).filter(lease -> lease.number() == number && !lease.kept());
    }

    private static Replies.Found found(Optional<Lease> lease, StoreTime now) {
        return new Replies.Found(lease.map(present -> present.info(now)).orElse(null));
    }

    private boolean release(Command.Release request, StoreTime now) {
        Lease lease = live(request.id(), request.number()).orElse(null);
        if (lease == null) {
            return false;
        }
        record(lease.endedEvent(Event.RELEASED, now.earliestMs()));
        remove(lease);
        if (request.keepForMs() > 0) {
            save(lease.keptUntil(
                    now.latestMs() + request.keepForMs(), requireNonNullElse(request.keepNames(), lease.names())));
        }
        return true;
    }

    private boolean revoke(long number, StoreTime now) {
        Lease lease = byNumber.get(number);
        if (lease != null) {
            record(lease.endedEvent("revoked", now.earliestMs()));
            remove(lease);
        }
        return lease != null;
    }

    private boolean floor(long number) {
        boolean raised = number > lastNumber;
        lastNumber = Math.max(lastNumber, number);
        changes.numberRaised |= raised;
        return raised;
    }

    private Replies.Retries keepAlive(List<String> ids, StoreTime now) {
        List<String> retries = new ArrayList<>();
        for (String id : ids) {
            Waiter waiter = waiters.get(id);
            if (waiter != null) {
                extend(waiter, now.latestMs() + LeaseStore.WAITER_TTL_MS);
            }
            if (waiter == null || isDue(id)) {
                retries.add(id);
            }
        }
        return new Replies.Retries(retries);
    }

    /** Whether the waiter would be granted its names if it asked now. */
    public boolean isDue(String waiterId) {
        Waiter waiter = waiters.get(waiterId);
        return waiter != null && rule.allows(waiter.locks(), waiter.ticket());
    }

    private boolean leave(Command.Leave request, StoreTime now) {
        List<Waiter> leaving = request.ids().stream()
                .distinct()
                .map(waiters::get)
                .filter(Objects::nonNull)
                .toList();
        for (Waiter waiter : leaving) {
            if (request.graceMs() > 0) {
                extend(waiter, now.latestMs() + request.graceMs());
            } else {
                remove(waiter);
            }
        }
        return !leaving.isEmpty();
    }

    private void expire(long now) {
        for (Optional<Lease> due = leases.due(now); due.isPresent(); due = leases.due(now)) {
            Lease lease = due.get();
            if (!lease.kept()) {
                record(lease.endedEvent(
                        lease.expiresAt() == lease.holdUntil() ? "max-hold" : "expired", lease.expiresAt()));
            }
            remove(lease);
        }
        for (Optional<Waiter> due = waiters.due(now); due.isPresent(); due = waiters.due(now)) {
            remove(due.get());
        }
    }

    private Lease save(Lease lease) {
        leases.put(lease);
        if (byNumber.put(lease.number(), lease) == null) {
            leaseUsage.add(lease.key(), lease.names());
        }
        changes.leases.put(lease.id(), Optional.of(lease));
        return lease;
    }

    private void remove(Lease lease) {
        leases.remove(lease);
        byNumber.remove(lease.number());
        leaseUsage.remove(lease.key(), lease.names());
        freed.add(lease.locks());
        changes.leases.put(lease.id(), Optional.empty());
    }

    private void extend(Waiter waiter, long until) {
        if (!isWaiting(waiter.id())) {
            waiterUsage.add(waiter.key(), waiter.names());
        }
        waiters.put(waiter.aliveUntil(until));
        changes.waitersChanged = true;
    }

    private void unqueue(Waiter waiter) {
        waiters.remove(waiter);
        waiterUsage.remove(waiter.key(), waiter.names());
    }

    private void remove(Waiter waiter) {
        unqueue(waiter);
        freed.add(waiter.locks());
        changes.waitersChanged = true;
    }

    private void record(Event event) {
        activity.add(event);
        changes.events.add(event);
    }

    /** Whether the request has a place in the queue. */
    public boolean isWaiting(String id) {
        return waiters.get(id) != null;
    }

    /** Whether the request has a place in the queue, or a lease. */
    public boolean knows(String id) {
        return isWaiting(id) || leases.get(id) != null;
    }

    /** Leases and waiters together. */
    public KeyUsage.Amount usage() {
        return leaseUsage.total().plus(waiterUsage.total());
    }

    /** The leases and waiters of one API key. */
    public KeyUsage.Amount usageOf(String key) {
        return leaseUsage.of(key).plus(waiterUsage.of(key));
    }

    /** What the commands have changed since the last call. */
    public Changes takeChanges() {
        Changes taken = changes;
        changes = new Changes();
        return taken;
    }

    /** What the leases take. Waiters are counted where they wait. */
    KeyUsage leaseUsage() {
        return leaseUsage;
    }

    long intentBytes() {
        return intents.heapBytes();
    }

    long lastNumber() {
        return lastNumber;
    }

    /** The whole state, to be stored. */
    public Snapshot snapshot() {
        return new Snapshot(
                lastNumber,
                lastTicket,
                activity.events().last(),
                List.copyOf(leases.all()),
                List.copyOf(waiters.all()),
                activity.events().oldestFirst(),
                intents.all(),
                activity.incidents().last(),
                activity.incidents().oldestFirst(),
                activity.allMinutes(),
                id);
    }
}

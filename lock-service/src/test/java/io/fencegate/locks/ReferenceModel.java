package io.fencegate.locks;

import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The one rule, written as plainly as it can be: two lists, scanned in full. */
final class ReferenceModel {
    static final class Entry {
        String id;
        List<String> names;
        long number;
        long ttl;
        long deadline;
        long holdUntil = Long.MAX_VALUE;
        boolean kept;
    }

    final List<Entry> leases = new ArrayList<>();
    final List<Entry> waiters = new ArrayList<>();
    long lastNumber;
    private long now;

    void at(long millis) {
        now = millis;
        leases.removeIf(lease -> lease.deadline <= now);
        waiters.removeIf(waiter -> waiter.deadline <= now);
    }

    private static boolean conflict(List<String> left, List<String> right) {
        return left.stream()
                .anyMatch(a -> right.stream()
                        .anyMatch(b -> a.equals(b)
                                || (a.endsWith("/") && b.startsWith(a))
                                || (b.endsWith("/") && a.startsWith(b))));
    }

    private boolean grantable(String id, List<String> names) {
        Stream<Entry> earlier = waiters.stream().takeWhile(waiter -> !waiter.id.equals(id));
        return Stream.concat(leases.stream(), earlier).noneMatch(other -> conflict(names, other.names));
    }

    private Optional<Entry> waiter(String id) {
        return waiters.stream().filter(waiter -> waiter.id.equals(id)).findFirst();
    }

    Optional<Entry> live(String id, long number) {
        return leases.stream()
                .filter(lease -> lease.id.equals(id) && lease.number == number && !lease.kept)
                .findFirst();
    }

    Optional<Entry> acquire(Command.Acquire request) {
        Optional<Entry> own = leases.stream()
                .filter(lease -> lease.id.equals(request.id()) && !lease.kept)
                .findFirst();
        if (own.isPresent()) {
            return own;
        }
        Entry entry = waiter(request.id()).orElseGet(Entry::new);
        entry.id = request.id();
        entry.names = request.names();
        if (grantable(entry.id, entry.names)) {
            waiters.remove(entry);
            leases.add(entry);
            lastNumber = Math.max(lastNumber + 1, now * 1000);
            entry.number = lastNumber;
            entry.holdUntil = request.maxHoldMs() == 0 ? Long.MAX_VALUE : now + request.maxHoldMs();
            return Optional.of(renew(entry, request.ttlMs()));
        }
        if (request.queue()) {
            entry.deadline = now + LeaseStore.WAITER_TTL_MS;
            if (!waiters.contains(entry)) {
                waiters.add(entry);
            }
        }
        return Optional.empty();
    }

    Entry renew(Entry lease, long ttl) {
        lease.ttl = ttl == 0 ? lease.ttl : ttl;
        lease.deadline = Math.min(now + lease.ttl, lease.holdUntil);
        return lease;
    }

    boolean release(Command.Release request) {
        Optional<Entry> lease = live(request.id(), request.number());
        lease.ifPresent(found -> {
            found.kept = true;
            found.deadline = now + request.keepForMs();
        });
        at(now);
        return lease.isPresent();
    }

    boolean leave(String id, long grace) {
        Optional<Entry> waiter = waiter(id);
        waiter.ifPresent(found -> found.deadline = now + grace);
        at(now);
        return waiter.isPresent();
    }

    List<String> keepAlive(List<String> ids) {
        ids.forEach(id -> waiter(id).ifPresent(found -> found.deadline = now + LeaseStore.WAITER_TTL_MS));
        return ids.stream()
                .filter(id ->
                        waiter(id).map(found -> grantable(id, found.names)).orElse(true))
                .toList();
    }

    List<String> due() {
        return waiters.stream()
                .filter(waiter -> grantable(waiter.id, waiter.names))
                .map(waiter -> waiter.id)
                .toList();
    }

    long untilNextDeadline() {
        return Stream.concat(leases.stream(), waiters.stream())
                .mapToLong(entry -> entry.deadline - now)
                .min()
                .orElse(-1);
    }
}

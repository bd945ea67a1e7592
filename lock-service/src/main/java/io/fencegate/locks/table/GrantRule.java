package io.fencegate.locks.table;

import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Scan;
import io.fencegate.protocol.FilePath;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The one rule: a request is granted when it conflicts with no holder and no earlier waiter. A semaphore conflicts with
 * the holders and earlier waiters of its own group only once they use up its permits.
 */
record GrantRule(Index<Lease> leases, Index<Waiter> waiters) {
    /**
     * A request that has no place in the queue yet comes after all tickets, unless it is for the marker of one folder. A job writes
     * the markers of the folders above its lease, and would otherwise wait for those who wait for it.
     */
    static long ticketOfNewRequest(LockSet wanted) {
        return wanted.names().size() == 1 && wanted.names().get(0).endsWith("/" + FilePath.MARKER) ? 0 : Long.MAX_VALUE;
    }

    boolean allows(LockSet wanted, long ticket) {
        return wanted.names().stream().allMatch(name -> isFree(name, wanted, ticket));
    }

    private boolean isFree(String name, LockSet wanted, long ticket) {
        int permits = wanted.permits();
        String own = permits > 0 ? wanted.group(name) : "";
        return leases.allGroups(wanted.rivals(), name, (group, first) -> group.equals(own))
                && waiters.allGroups(
                        wanted.rivals(), name, (group, first) -> group.equals(own) || first.ticket() >= ticket)
                && (permits == 0 || permitsTaken(own, permits, ticket) < permits);
    }

    private long permitsTaken(String group, int most, long ticket) {
        return leases.group(group).limit(most).count()
                + waiters.group(group)
                        .limit(most)
                        .takeWhile(waiter -> waiter.ticket() < ticket)
                        .count();
    }

    /** Some of the leases that a refused request may be waiting for. */
    Set<Lease> holdersInTheWay(LockSet wanted) {
        Set<Lease> holders = new LinkedHashSet<>();
        wanted.names()
                .forEach(name -> leases.allGroups(wanted.rivals(), name, (group, first) -> {
                    leases.group(group)
                            .takeWhile(any -> holders.size() < LeaseStore.HOLDERS_SHOWN)
                            .forEach(holders::add);
                    return holders.size() < LeaseStore.HOLDERS_SHOWN;
                }));
        return holders;
    }

    /** Reports the waiters whose turn has come now that these have gone. Where a name is not free for one, it is for no later one. */
    void forEachDue(List<LockSet> gone, Consumer<String> due) {
        Set<String> groups = new LinkedHashSet<>();
        for (LockSet locks : gone) {
            locks.names()
                    .forEach(name -> waiters.allGroups(locks.rivals(), name, (group, first) -> {
                        groups.add(group);
                        return true;
                    }));
        }
        for (String group : groups) {
            waiters.group(group)
                    .takeWhile(waiter -> isFree(Scan.nameOf(group), waiter.locks(), waiter.ticket()))
                    .filter(waiter -> waiter.names().size() == 1 || allows(waiter.locks(), waiter.ticket()))
                    .forEach(waiter -> due.accept(waiter.id()));
        }
    }
}

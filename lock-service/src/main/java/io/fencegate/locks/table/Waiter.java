package io.fencegate.locks.table;

import io.fencegate.protocol.LeaseListing;
import java.time.Instant;
import java.util.List;

/** A place in the queue. This is a stored format: see {@code docs/formats.md}. */
public record Waiter(String id, long ticket, List<String> names, String owner, long since, long aliveUntil) {
    Waiter aliveUntil(long until) {
        return new Waiter(id, ticket, names, owner, since, until);
    }

    LeaseListing.WaiterInfo info() {
        return new LeaseListing.WaiterInfo(ticket, names, owner, Instant.ofEpochMilli(since));
    }
}

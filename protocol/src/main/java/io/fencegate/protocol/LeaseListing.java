package io.fencegate.protocol;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of leases and waiters. There is a cursor if more may follow. */
public record LeaseListing(
        List<LeaseInfo> leases,
        List<WaiterInfo> waiters,
        @Nullable String cursor) {
    /** Of two waiters, the one with the lower {@code ticket} came first. */
    public record WaiterInfo(long ticket, List<String> names, String owner, Instant since) {}
}

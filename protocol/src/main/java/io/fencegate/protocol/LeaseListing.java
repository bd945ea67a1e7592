package io.fencegate.protocol;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of leases and waiters. There is a cursor if more may follow. */
public record LeaseListing(
        List<LeaseInfo> leases,
        List<WaiterInfo> waiters,
        @Nullable String cursor) {
    /** Of two waiters, the one with the lower {@code ticket} came first. */
    public record WaiterInfo(
            long ticket,
            List<String> names,
            String owner,
            Instant since,
            LeaseMode mode,
            @Nullable Integer permits) {
        /** A waiter without a mode wants an exclusive lease. */
        public WaiterInfo {
            mode = requireNonNullElse(mode, LeaseMode.EXCLUSIVE);
        }

        /** The same waiter, for a reader who may see only these of its names. */
        public WaiterInfo withNames(List<String> visible) {
            return new WaiterInfo(ticket, visible, owner, since, mode, permits);
        }
    }
}

package io.fencegate.locks.store;

import io.fencegate.protocol.Event;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseListing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What commands answer. */
public final class Replies {
    private Replies() {}

    /** The lease, or else some of the holders in its way. There are none if only earlier waiters are. */
    public record Acquisition(@Nullable LeaseInfo lease, List<LeaseInfo> holders) {}

    public record Retries(List<String> ids) {}

    public record Found(@Nullable LeaseInfo lease) {}

    public record Row<T>(String key, T value) {}

    public record LeaseRows(List<Row<LeaseInfo>> rows) {}

    public record WaiterRows(List<Row<LeaseListing.WaiterInfo>> rows) {}

    /** {@code next} is the serial number of the last of the events. */
    public record Events(List<Event> events, long next) {}
}

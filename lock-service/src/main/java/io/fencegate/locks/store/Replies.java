package io.fencegate.locks.store;

import io.fencegate.protocol.Event;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseListing;
import io.fencegate.protocol.Overview;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What commands answer. */
public final class Replies {
    private Replies() {}

    /** The lease, or else some of the holders in its way. There are none if only earlier waiters are. */
    public record Acquisition(@Nullable LeaseInfo lease, List<LeaseInfo> holders) {}

    /** The waiters that should ask again. */
    public record Retries(List<String> ids) {}

    /** The lease, or null if there is none. */
    public record Found(@Nullable LeaseInfo lease) {}

    /** The lease or null, and the highest token number that has been issued. */
    public record Checked(@Nullable LeaseInfo lease, long lastNumber) {}

    /** The lease or null, and whether the intent is now stored. */
    public record Recorded(@Nullable LeaseInfo lease, boolean recorded) {}

    /** In the order of their keys. A row's value is true if the intent's lease has ended. */
    public record IntentRows(List<Row<Boolean>> rows) {}

    /** One key of an index, as {@link Scan} describes it, and what it stands for. */
    public record Row<T>(String key, T value) {}

    /** In the order of their keys. */
    public record LeaseRows(List<Row<LeaseInfo>> rows) {}

    /** In the order of their keys. */
    public record WaiterRows(List<Row<LeaseListing.WaiterInfo>> rows) {}

    /** {@code next} is the serial number of the last of the events. */
    public record Events(List<Event> events, long next) {}

    /** In their order. */
    public record Keys(List<String> keys) {}

    /** In the order of their numbers. */
    public record Oldest(List<LeaseInfo> leases) {}

    /** As in an {@link Overview}. */
    public record Totals(long leases, long waiters, List<Overview.Minute> minutes) {}
}

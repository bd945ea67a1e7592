package io.fencegate.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of waiters, in the order of their arrival. There is a cursor if more follow.
 *
 * @param total on all pages together
 */
public record QueueListing(
        int total, List<Place> places, @Nullable String cursor) {
    /**
     * Where a waiter stands, which does not depend on how it was asked for.
     *
     * @param place one more than the earlier waiters that it conflicts with, on any of its names
     * @param holders some of the leases in its way
     * @param behind the last of those earlier waiters, if the reader may see it
     */
    public record Place(
            LeaseListing.WaiterInfo waiter,
            int place,
            List<LeaseInfo> holders,
            LeaseListing.@Nullable WaiterInfo behind) {}
}

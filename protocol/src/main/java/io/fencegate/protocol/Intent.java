package io.fencegate.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A gateway's notice that it is about to commit a change. The lock service keeps it, beyond the end of its lease, until
 * the change can have no further effect.
 *
 * @param number that of the token under which the change is made
 * @param root the id of the storage root, because several may share a lock service
 * @param id tells apart the changes of one lease
 */
public record Intent(String path, long number, String root, String id) {
    /** A request to clear intents, or one page of them. There is a cursor if more may follow. */
    public record Listing(List<Intent> intents, @Nullable String cursor) {}
}

package io.fencegate.protocol;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened to a lease or a write.
 *
 * @param type {@link #GRANTED}, {@link #ENDED} or {@link #REFUSED}
 * @param reason why a lease ended, or the problem code of a refused write
 * @param fence for a write refused as stale, the number that the path was fenced at
 */
public record Event(
        Instant at,
        String type,
        long number,
        List<String> names,
        @Nullable String owner,
        @Nullable String reason,
        @Nullable Long fence) {
    public static final String GRANTED = "granted";
    public static final String ENDED = "ended";
    public static final String REFUSED = "write-refused";

    /** The same event, for a reader who may see only these of its names. */
    public Event withNames(List<String> visible) {
        return new Event(at, type, number, visible, owner, reason, fence);
    }

    /** Recent events, newest first. */
    public record Listing(List<Event> events) {}

    /**
     * A gateway's report of a refused write.
     *
     * @param owner that of the lease, if the gateway has found that live
     */
    public record Refusal(
            String path,
            long number,
            String code,
            @Nullable Long fence,
            @Nullable String key,
            @Nullable String owner,
            @Nullable String fenceOwner) {}
}

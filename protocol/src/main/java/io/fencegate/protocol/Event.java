package io.fencegate.protocol;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened to a lease or a write.
 *
 * @param type {@link #GRANTED}, {@link #ENDED} or {@link #REFUSED}
 * @param owner for a refused write, null if the lock service no longer remembers its lease
 * @param reason why a lease ended, or the problem code of a refused write
 * @param fence for a write refused as stale, the number that the path was fenced at
 * @param successor the owner of the lease with that number or, if the writer's had simply ended, of the one that held the path
 * @param key the name of the API key that sent a refused write
 * @param waitedMs for a lease that was granted from the queue, how long it had waited
 * @param heldMs for a lease that ended, how long it had been held
 */
public record Event(
        Instant at,
        String type,
        long number,
        List<String> names,
        @Nullable String owner,
        @Nullable String reason,
        @Nullable Long fence,
        @Nullable String successor,
        @Nullable String key,
        @Nullable Long waitedMs,
        @Nullable Long heldMs) {
    public static final String GRANTED = "granted";
    public static final String ENDED = "ended";
    public static final String REFUSED = "write-refused";

    /** The reason of a lease that its holder has ended. */
    public static final String RELEASED = "released";

    /** The same event, for a reader who may see only these of its names. */
    public Event withNames(List<String> visible) {
        return new Event(at, type, number, visible, owner, reason, fence, successor, key, waitedMs, heldMs);
    }

    /** Whether it is a refused write, or a lease that ended without a release. Ordinary events do not push those out. */
    @JsonIgnore
    public boolean isIncident() {
        return type.equals(REFUSED) || (type.equals(ENDED) && !RELEASED.equals(reason));
    }

    /** One page of events, newest first. There is a cursor if older ones follow. */
    public record Listing(List<Event> events, @Nullable String cursor) {}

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
            @Nullable String successor) {
        /** The same report, with the owners that the lock service has found. */
        public Refusal withOwners(@Nullable String writer, @Nullable String next) {
            return new Refusal(path, number, code, fence, key, writer, next);
        }
    }
}

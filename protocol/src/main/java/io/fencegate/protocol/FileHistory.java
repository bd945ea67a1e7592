package io.fencegate.protocol;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a path's changes, newest first. There is a cursor if older versions follow.
 *
 * @param noVersions why no change has a version that can be restored, and what that would need
 */
public record FileHistory(
        List<Change> changes,
        @Nullable String noVersions,
        @Nullable String cursor) {
    /** How many changes of each path are remembered, where the store keeps no versions. */
    public static final int REMEMBERED = 20;

    /**
     * One change.
     *
     * @param at null for a delete that went around the gateway
     * @param writer null if the change went around the gateway, or is older than its records
     * @param otherKeys the further API keys whose edits shared the commit
     * @param size of the file that it left, if that is known
     * @param version the store's id of that file, if it can be restored
     * @param unconfirmed whether it is only known to have been sent to the store: it is under way, or the file was changed
     *     around the gateway before anyone looked again
     */
    public record Change(
            ChangeType type,
            @Nullable Instant at,
            @Nullable WriterInfo writer,
            List<String> otherKeys,
            @Nullable Long size,
            @Nullable String version,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean unconfirmed) {}
}

package io.fencegate.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An error body (RFC 9457).
 *
 * @param fence with {@code stale-token}, the number that the path is fenced at
 * @param holders with {@code lock-held}, some of the leases that are in the way
 */
public record Problem(
        String title,
        int status,
        String code,
        String detail,
        @Nullable Long fence,
        @Nullable List<LeaseInfo> holders) {
    public static final String MEDIA_TYPE = "application/problem+json";
}

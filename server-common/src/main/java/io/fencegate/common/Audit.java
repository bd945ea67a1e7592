package io.fencegate.common;

import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import org.jspecify.annotations.Nullable;

/** The audit trail of one request. No method fails. */
public interface Audit {
    /** For the server's own calls, which come from no request. */
    Audit NONE = entry -> {};

    /**
     * How one change ended.
     *
     * @param action a {@link ChangeType}'s code, or {@code revoke}
     * @param source the path that is copied, or the version that is restored
     * @param changed whether it is known to have changed something
     */
    record Entry(
            String action,
            String path,
            @Nullable String source,
            @Nullable String owner,
            @Nullable Long number,
            boolean changed,
            @Nullable ProblemException failure) {}

    /** Writes one line. If a change fails and has none, the server writes it from what it has been told. */
    void record(Entry entry);

    /** Tells which API key the request has been verified to come from. */
    default void comesFrom(String key) {}

    /** Tells which path the request is about. */
    default void concerns(FilePath path) {}
}

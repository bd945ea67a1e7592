package io.fencegate.storage;

import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.WriterInfo;
import java.time.Instant;
import java.util.List;

/** Who makes the changes in tests that do not care. */
public final class By {
    private static final WriterInfo WRITER = new WriterInfo("key", "owner", 1, Instant.EPOCH);

    public static final Attribution WRITE = new Attribution(ChangeType.WRITE, WRITER, List.of());
    public static final Attribution DELETE = new Attribution(ChangeType.DELETE, WRITER, List.of());

    private By() {}
}

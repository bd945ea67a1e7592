package io.fencegate.storage;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a write stores.
 *
 * @param receipt comes back in the version's {@link Stamp}
 * @param editKeys added to the path's {@link EditKeys} if, and only if, the write applies
 */
public record NewVersion(
        Body body, ContentHeaders headers, @Nullable String receipt, List<String> editKeys) {
    public static NewVersion of(byte[] bytes) {
        return new NewVersion(new Body.Bytes(bytes), ContentHeaders.BINARY, null, List.of());
    }

    public Stamp stamp(String writeId, boolean created) {
        return new Stamp(writeId, created, receipt);
    }
}

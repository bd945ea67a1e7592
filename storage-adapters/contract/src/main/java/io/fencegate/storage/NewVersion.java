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
        Body body, AttributeChanges changes, @Nullable String receipt, List<String> editKeys) {
    /** These bytes, with the old version's attributes. */
    public static NewVersion of(byte[] bytes) {
        return new NewVersion(new Body.Bytes(bytes), AttributeChanges.NONE, null, List.of());
    }

    /** The attributes of this version, if it replaces that file or, for null, none. */
    public Attributes attributesAfter(@Nullable FileInfo replaced) {
        return changes.applyTo(replaced == null ? Attributes.NONE : replaced.attributes());
    }

    /** The stamp to commit with this version. */
    public Stamp stamp(String writeId, boolean created) {
        return new Stamp(writeId, created, receipt);
    }
}

package io.fencegate.storage;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;

import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import org.jspecify.annotations.Nullable;

/**
 * What a copy is made from.
 *
 * @param version the store's id of an old version, as a {@link FileHistory} gives it, or null for the present one
 * @param condition what the caller requires of the version that is copied
 * @param changes applied to the source's attributes
 * @param digests in place of the source's own. The condition must then accept only the version that they are of.
 */
public record CopySource(
        FilePath path,
        @Nullable String version,
        ChangeCondition condition,
        AttributeChanges changes,
        @Nullable Digests digests) {
    /** The present version of this file, with its attributes as they are. */
    public static CopySource of(FilePath path) {
        return new CopySource(path, null, ChangeCondition.NONE, AttributeChanges.NONE, null);
    }

    /** That old version of this file, with the attributes that it had. */
    public static CopySource of(FilePath path, String version) {
        return new CopySource(path, version, ChangeCondition.NONE, AttributeChanges.NONE, null);
    }

    /** For a store that keeps no versions. Fails with {@code store-refused} and the reason if an old one is wanted. */
    public void requirePresentVersion(String noVersions) {
        if (version != null) {
            throw STORE_REFUSED.because("%s", noVersions);
        }
    }
}

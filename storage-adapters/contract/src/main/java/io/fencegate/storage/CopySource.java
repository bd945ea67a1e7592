package io.fencegate.storage;

import io.fencegate.protocol.FilePath;

/**
 * What a copy is made from.
 *
 * @param condition what the caller requires of the version that is copied
 * @param changes applied to the source's attributes
 */
public record CopySource(FilePath path, ChangeCondition condition, AttributeChanges changes) {
    /** Any version of this file, with its attributes as they are. */
    public static CopySource of(FilePath path) {
        return new CopySource(path, ChangeCondition.NONE, AttributeChanges.NONE);
    }
}

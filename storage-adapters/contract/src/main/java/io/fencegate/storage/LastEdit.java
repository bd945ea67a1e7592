package io.fencegate.storage;

import org.jspecify.annotations.Nullable;

/**
 * The version that this process last committed by an edit, with the path's edit keys after it. It may be outdated, so
 * nothing may rest on it but a write that has it as its condition.
 *
 * @param info its time of modification is the gateway's, not the store's
 */
public record LastEdit(FileInfo info, Body.Bytes content, EditKeys keys) {
    /** Whether the file is still this version, with the same attributes. */
    public boolean is(@Nullable FileInfo current) {
        return current != null
                && current.etag().equals(info.etag())
                && current.attributes().equals(info.attributes());
    }
}

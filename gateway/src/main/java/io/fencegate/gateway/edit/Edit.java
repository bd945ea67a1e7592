package io.fencegate.gateway.edit;

import io.fencegate.common.Caller;
import io.fencegate.gateway.Preconditions;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Token;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import org.jspecify.annotations.Nullable;

/**
 * A command to change a file.
 *
 * @param changes its Content-Type and Content-Encoding describe the edit's body, so only a new file gets them
 * @param token null to have the gateway take the lease
 */
public record Edit(
        Caller caller,
        FilePath path,
        EditHandler handler,
        AttributeChanges changes,
        @Nullable Token token,
        Preconditions conditions,
        @Nullable String idempotencyKey) {
    /**
     * How an edit ended.
     *
     * @param etag of the version that holds the edit. Null if that version has later edits which {@code document}
     *     lacks, since a write with If-Match on it would undo them.
     * @param replayed whether the edit had applied before. The document is then the current one.
     */
    public record Result(@Nullable String etag, Body.@Nullable Bytes document, boolean replayed) {}
}

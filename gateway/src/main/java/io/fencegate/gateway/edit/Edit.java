package io.fencegate.gateway.edit;

import static io.fencegate.protocol.ProblemCode.TOO_LARGE;

import io.fencegate.common.Caller;
import io.fencegate.gateway.Preconditions;
import io.fencegate.protocol.EditGroup;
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
 * @param mark a {@link Result#mark} from before this edit was first sent. If the path has forgotten a key since
 *     that mark, it may have been this edit's, so the edit is held back. Null to apply it anyway.
 * @param sharesAnswer whether its document is held until other edits have ended too, and so must be small
 */
public record Edit(
        Caller caller,
        FilePath path,
        EditHandler handler,
        AttributeChanges changes,
        @Nullable Token token,
        Preconditions conditions,
        @Nullable String idempotencyKey,
        @Nullable Long mark,
        boolean sharesAnswer) {
    void requireAnswerable(byte[] document) {
        if (sharesAnswer && handler.editsJson() && document.length > EditGroup.MAX_DOCUMENT_BYTES) {
            throw TOO_LARGE.because(
                    "A document of more than %d bytes does not fit a shared answer. Send this edit by itself, with the same key.",
                    EditGroup.MAX_DOCUMENT_BYTES);
        }
    }

    /** What became of an edit that has not failed. */
    public enum Outcome {
        APPLIED,

        /** It had applied before. Its document is the current one. */
        REPLAYED,

        /** It was not applied now, because of its mark. */
        HELD_BACK
    }

    /**
     * How an edit ended.
     *
     * @param etag of the version that holds the edit. Null if that version has later edits which {@code document}
     *     lacks, since a write with If-Match on it would undo them.
     * @param mark how many keyed edits the path has had. Null for an edit without a key.
     */
    public record Result(
            @Nullable String etag,
            Body.@Nullable Bytes document,
            Outcome outcome,
            @Nullable Long mark) {}
}

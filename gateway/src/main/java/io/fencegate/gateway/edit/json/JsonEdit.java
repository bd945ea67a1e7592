package io.fencegate.gateway.edit.json;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.EDIT_FAILED;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.gateway.edit.EditHandler;
import io.fencegate.protocol.Limits;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Applies a patch to a JSON file. Every value that the patch does not name keeps its exact text. */
public enum JsonEdit implements EditHandler {
    MERGE_PATCH,
    JSON_PATCH,
    /** An array is a JSON Patch, and an object a merge patch. */
    BY_SHAPE;

    /** Any other type counts as {@code application/json}, so that plain {@code curl -d} works. */
    public static JsonEdit forMediaType(String contentType) {
        return switch (contentType.split(";", 2)[0].strip().toLowerCase(Locale.ROOT)) {
            case "application/merge-patch+json" -> MERGE_PATCH;
            case "application/json-patch+json" -> JSON_PATCH;
            default -> BY_SHAPE;
        };
    }

    @Override
    public boolean editsJson() {
        return true;
    }

    /** The old text, the one being edited and a growing buffer for the next, or else the check for repeated names. */
    @Override
    public long heapNeeded(long fileBytes, long bodyBytes) {
        return 2 * fileBytes
                + 18 * bodyBytes
                + Math.max(4 * maxBytes(fileBytes, bodyBytes), JsonSyntax.heapNeeded(fileBytes));
    }

    /** Each {@code copy} can double a document, so its growth has a limit, which leaves room for indents. */
    private static long maxBytes(long fileBytes, long bodyBytes) {
        return Math.min(Limits.EDITABLE_FILE_BYTES + Limits.EDIT_BYTES, 3 * fileBytes + 16 * bodyBytes + 32 * 1024);
    }

    @Override
    public byte[] apply(byte @Nullable [] file, byte[] body) {
        JsonValue patch = JsonSyntax.parse(body, BAD_REQUEST, "The patch")
                .orElseThrow(() -> BAD_REQUEST.because("The patch is empty."));
        byte[] old = requireNonNullElse(file, new byte[0]);
        JsonValue document = JsonSyntax.parse(old, EDIT_FAILED, "The file").orElse(JsonValue.EMPTY_OBJECT);
        long maxBytes = maxBytes(old.length, body.length);
        byte[] result = this == MERGE_PATCH || (this == BY_SHAPE && patch.isObject())
                ? MergePatch.apply(document, patch, maxBytes)
                : JsonPatch.apply(document, patch, maxBytes);
        JsonSyntax.requireWithinLimits(result);
        return result;
    }
}

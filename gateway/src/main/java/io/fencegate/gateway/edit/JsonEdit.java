package io.fencegate.gateway.edit;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.EDIT_FAILED;
import static io.fencegate.protocol.ProblemCode.TOO_LARGE;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.github.fge.jsonpatch.JsonPatch;
import com.github.fge.jsonpatch.JsonPatchException;
import com.github.fge.jsonpatch.mergepatch.JsonMergePatch;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.Text;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** JSON Merge Patch (RFC 7396), and JSON Patch (RFC 6902) with one more operation, {@code increment}. */
public enum JsonEdit implements EditHandler {
    MERGE_PATCH,
    JSON_PATCH,
    /** An array is a JSON Patch, and an object a merge patch. */
    BY_SHAPE;

    private static final int MAX_OPERATIONS = 1000;
    private static final int MAX_EXPONENT = 400;
    private static final long MAX_WEIGHT = 2L * Limits.EDITABLE_FILE_BYTES;
    private static final long FREE_WEIGHT = 32 * 1024;
    private static final Map<String, String> OPERANDS = Map.of(
            "add",
            "value",
            "replace",
            "value",
            "test",
            "value",
            "increment",
            "value",
            "move",
            "from",
            "copy",
            "from",
            "remove",
            "path");

    /** The library copies the document for each operation. */
    private static final long MAX_OPERATIONS_TIMES_BYTES = 256L << 20;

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

    @Override
    public byte[] apply(byte @Nullable [] file, byte[] body) {
        JsonNode patch = ExactJson.read(body, BAD_REQUEST, "The patch");
        boolean merge = this == MERGE_PATCH || (this == BY_SHAPE && patch.isObject());
        if (!merge && (!patch.isArray() || patch.size() > MAX_OPERATIONS)) {
            throw BAD_REQUEST.because(
                    "A JSON Patch is an array of at most %d operations, and a merge patch is an object.",
                    MAX_OPERATIONS);
        }
        if (!merge
                && (long) patch.size() * (body.length + (file == null ? 0 : file.length))
                        > MAX_OPERATIONS_TIMES_BYTES) {
            throw TOO_LARGE.because(
                    "The operations times the bytes of file and patch may be at most %d. Split the patch.",
                    MAX_OPERATIONS_TIMES_BYTES);
        }
        JsonNode document =
                file == null ? JsonNodeFactory.instance.objectNode() : ExactJson.read(file, EDIT_FAILED, "The file");
        try {
            if (merge) {
                return ExactJson.write(JsonMergePatch.fromJson(patch).apply(document));
            }
            long heaviest = Math.min(MAX_WEIGHT, 3 * (weight(document, 0) + weight(patch, 0)) + FREE_WEIGHT);
            for (JsonNode operation : patch) {
                document = apply(document, operation);
                // Each copy can double the document, and each move its depth.
                if ((operation.has("from") || operation.path("value").isContainerNode())
                        && weight(document, 0) > heaviest) {
                    throw TOO_LARGE.because(
                            "One patch may copy a document to about three times its size, and %d bytes more.",
                            FREE_WEIGHT);
                }
            }
            return ExactJson.write(document);
        } catch (JsonPatchException | IOException e) {
            throw EDIT_FAILED
                    .because("The patch does not apply: %s", Text.rootMessage(e))
                    .causedBy(e);
        }
    }

    private static JsonNode apply(JsonNode document, JsonNode operation) throws IOException, JsonPatchException {
        String op = checkedName(operation);
        JsonNode standard = op.equals("increment") ? asReplacement(document, operation) : operation;
        JsonNode result = JsonPatch.fromJson(
                        JsonNodeFactory.instance.arrayNode().add(standard))
                .apply(document);
        if (result.isMissingNode()) {
            throw EDIT_FAILED.because("A patch cannot remove the whole document. Use DELETE.");
        }
        return result;
    }

    /** The library does not name a missing member, and lets an array element move into its own successor. */
    private static String checkedName(JsonNode operation) {
        String op = operation.path("op").asText();
        String needed = OPERANDS.get(op);
        if (needed == null) {
            throw EDIT_FAILED.because(
                    "Each operation needs an op: add, remove, replace, move, copy, test or increment.");
        }
        if (!operation.path("path").isTextual()
                || !operation.has(needed)
                || (needed.equals("from") && !operation.path("from").isTextual())) {
            throw EDIT_FAILED.because(
                    "The operation %s needs a path%s.", op, needed.equals("path") ? "" : " and a " + needed);
        }
        if (op.equals("move")
                && operation
                        .path("path")
                        .asText()
                        .startsWith(operation.path("from").asText() + "/")) {
            throw EDIT_FAILED.because("A value cannot move into itself.");
        }
        return op;
    }

    /** A member that is absent counts from zero. */
    private static JsonNode asReplacement(JsonNode document, JsonNode increment) {
        JsonNode amount = increment.path("value");
        if (!amount.isNumber()) {
            throw EDIT_FAILED.because("increment needs a number as its value.");
        }
        String path = increment.path("path").asText();
        JsonNode old = document.at(JsonPointer.compile(path));
        if (!old.isNumber() && !old.isMissingNode()) {
            throw EDIT_FAILED.because("The value at '%s' is not a number, so it cannot be incremented.", path);
        }
        if (Math.abs((long) old.decimalValue().scale()) > MAX_EXPONENT
                || Math.abs((long) amount.decimalValue().scale()) > MAX_EXPONENT) {
            throw EDIT_FAILED.because("increment works on numbers with exponents of at most %d.", MAX_EXPONENT);
        }
        return JsonNodeFactory.instance
                .objectNode()
                .put("op", old.isMissingNode() ? "add" : "replace")
                .put("path", path)
                .set("value", DecimalNode.valueOf(old.decimalValue().add(amount.decimalValue())));
    }

    /** Roughly the bytes of the value as text, counting each value as eight at least. */
    private static long weight(JsonNode value, int depth) {
        if (depth > ExactJson.MAX_DEPTH) {
            throw TOO_LARGE.because("A document may have at most %d levels.", ExactJson.MAX_DEPTH);
        }
        long weight = value.isContainerNode() ? 8 : Math.max(8, value.asText().length());
        for (Map.Entry<String, JsonNode> member : value.properties()) {
            weight += member.getKey().length();
        }
        for (JsonNode child : value) {
            weight += weight(child, depth + 1);
        }
        return weight;
    }
}

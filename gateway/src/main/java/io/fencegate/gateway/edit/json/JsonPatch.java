package io.fencegate.gateway.edit.json;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.EDIT_FAILED;
import static io.fencegate.protocol.ProblemCode.TOO_LARGE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.util.Map;

/** JSON Patch (RFC 6902), with one more operation, {@code increment}. Each operation is one pass over the document. */
final class JsonPatch {
    private static final int MAX_OPERATIONS = 1000;
    private static final long MAX_OPERATIONS_TIMES_BYTES = 256L << 20;
    private static final int MAX_EXPONENT = 400;

    private final long maxBytes;
    private JsonValue document;

    private JsonPatch(JsonValue document, long maxBytes) {
        this.document = document;
        this.maxBytes = maxBytes;
    }

    static byte[] apply(JsonValue document, JsonValue patch, long maxBytes) {
        long operations = patch.children().count();
        if (!patch.isArray() || operations > MAX_OPERATIONS) {
            throw BAD_REQUEST.because(
                    "A JSON Patch is an array of at most %d operations, and a merge patch is an object.",
                    MAX_OPERATIONS);
        }
        if (operations * (patch.text.length + document.text.length) > MAX_OPERATIONS_TIMES_BYTES) {
            throw TOO_LARGE.because(
                    "The operations times the bytes of file and patch may be at most %d. Split the patch.",
                    MAX_OPERATIONS_TIMES_BYTES);
        }
        JsonPatch patched = new JsonPatch(document, maxBytes);
        patch.children()
                .forEach(operation -> patched.apply(
                        operation.value().isObject() ? operation.value().members() : Map.of()));
        return patched.document.text;
    }

    private void apply(Map<String, JsonValue.Child> operation) {
        String op = text(operation, "op");
        String path = text(operation, "path");
        byte[] result = switch (op) {
            case "add" -> at(path).add(operand(operation, "value"));
            case "replace" -> at(path).replace(operand(operation, "value"));
            case "remove" -> at(path).remove();
            case "copy" -> at(path).add(taken(text(operation, "from")));
            case "move" -> move(text(operation, "from"), path);
            case "test" -> test(path, operand(operation, "value"));
            case "increment" -> increment(path, operand(operation, "value"));
            default ->
                throw EDIT_FAILED.because(
                        "Each operation needs an op: add, remove, replace, move, copy, test or increment.");
        };
        document = JsonValue.rootOf(result);
    }

    private Location at(String pointer) {
        return new Location(document, pointer, maxBytes);
    }

    /** Each copy or move can double the depth, and writing a value out goes down through all its levels. */
    private JsonValue taken(String from) {
        JsonValue value = at(from).value();
        if (value.firstChild() != null) {
            JsonSyntax.requireWithinLimits(document.text);
        }
        return value;
    }

    private byte[] move(String from, String path) {
        JsonValue value = taken(from);
        if (path.startsWith(from + "/")) {
            throw EDIT_FAILED.because("A value cannot move into itself.");
        }
        if (path.equals(from)) {
            return document.text;
        }
        document = JsonValue.rootOf(at(from).remove());
        return at(path).add(value);
    }

    private byte[] test(String path, JsonValue expected) {
        if (!at(path).value().isEqualTo(expected)) {
            throw EDIT_FAILED.because(
                    "The patch does not apply: the value at '%s' is not the one that it tests for.", path);
        }
        return document.text;
    }

    /** A value that is absent counts from zero. */
    private byte[] increment(String path, JsonValue amount) {
        Location location = at(path);
        if (!amount.isNumber()) {
            throw EDIT_FAILED.because("increment needs a number as its value.");
        }
        if (location.isTaken() && !location.value().isNumber()) {
            throw EDIT_FAILED.because("The value at '%s' is not a number, so it cannot be incremented.", path);
        }
        BigDecimal old = location.isTaken() ? location.value().number() : BigDecimal.ZERO;
        if (Math.abs((long) old.scale()) > MAX_EXPONENT
                || Math.abs((long) amount.number().scale()) > MAX_EXPONENT) {
            throw EDIT_FAILED.because("increment works on numbers with exponents of at most %d.", MAX_EXPONENT);
        }
        JsonValue sum =
                JsonValue.rootOf(old.add(amount.number()).toPlainString().getBytes(US_ASCII));
        return location.isTaken() ? location.replace(sum) : location.add(sum);
    }

    private static JsonValue operand(Map<String, JsonValue.Child> operation, String name) {
        JsonValue.Child member = operation.get(name);
        if (member == null) {
            throw EDIT_FAILED.because(
                    "An operation lacks its '%s'. One looks like {\"op\": \"add\", \"path\": \"/a\", \"value\": 1}.",
                    name);
        }
        return member.value();
    }

    private static String text(Map<String, JsonValue.Child> operation, String name) {
        JsonValue value = operand(operation, name);
        if (!value.isString()) {
            throw EDIT_FAILED.because("The '%s' of an operation must be a string.", name);
        }
        return value.string();
    }
}

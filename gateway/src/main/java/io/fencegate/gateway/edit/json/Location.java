package io.fencegate.gateway.edit.json;

import static io.fencegate.protocol.ProblemCode.EDIT_FAILED;
import static io.fencegate.protocol.ProblemCode.TOO_LARGE;

import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Json;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The place in a document that a JSON Pointer (RFC 6901) names, and the ways to change what is there. */
final class Location {
    private static final Pattern BAD_ESCAPE = Pattern.compile("~(?![01])");

    private final JsonValue document;
    private final String pointer;
    private final JsonWriter out;
    private JsonValue parent;
    private String parentLine;
    private String name = "";
    private JsonValue.@Nullable Child previous;
    private JsonValue.@Nullable Child child;

    /** Fails with {@code edit-failed} unless there is a value at the place, or one could be added there. */
    Location(JsonValue document, String pointer, long maxBytes) {
        this.document = document;
        this.pointer = pointer;
        this.out = new JsonWriter(document, maxBytes);
        this.parent = document;
        this.parentLine = out.rootLine();
        if (!(pointer.isEmpty() || pointer.startsWith("/"))
                || BAD_ESCAPE.matcher(pointer).find()) {
            throw EDIT_FAILED.because(
                    "'%s' is not a JSON Pointer. One starts with a slash, as in /stock/apples, and writes ~ as ~0.",
                    pointer);
        }
        String[] steps = pointer.split("/", JsonSyntax.MAX_DEPTH + 2);
        if (steps.length > JsonSyntax.MAX_DEPTH + 1) {
            throw JsonSyntax.pastLimits(TOO_LARGE, "A path");
        }
        for (int i = 1; i < steps.length; i++) {
            if (i > 1) {
                parent = existing().value();
                parentLine = JsonWriter.lineOf(existing());
            }
            step(steps[i].replace("~1", "/").replace("~0", "~"));
        }
    }

    private void step(String token) {
        if (!parent.isObject() && !(parent.isArray() && token.matches("-|0|[1-9][0-9]{0,8}"))) {
            throw parent.isArray()
                    ? EDIT_FAILED.because(
                            "In '%s', '%s' is no index of an array. An index has only digits, and no leading zero.",
                            pointer, token)
                    : missing();
        }
        int index = parent.isObject() || token.equals("-") ? -1 : Integer.parseInt(token);
        int passed = 0;
        name = token;
        previous = null;
        for (child = parent.firstChild(); child != null; child = child.next(), passed++) {
            if (parent.isObject() ? child.name().equals(token) : passed == index) {
                return;
            }
            previous = child;
        }
        if (index > passed) {
            throw missing();
        }
    }

    private JsonValue.Child existing() {
        if (child == null) {
            throw missing();
        }
        return child;
    }

    private ProblemException missing() {
        return EDIT_FAILED.because("The patch does not apply: the document has nothing at '%s'.", pointer);
    }

    boolean isTaken() {
        return pointer.isEmpty() || child != null;
    }

    JsonValue value() {
        return pointer.isEmpty() ? document : existing().value();
    }

    byte[] replace(JsonValue replacement) {
        JsonValue old = value();
        return out.keep(0, old.start)
                .value(replacement, child == null ? parentLine : JsonWriter.lineOf(child))
                .finish(old.end());
    }

    /** Inserts into an array, and sets a member of an object. */
    byte[] add(JsonValue added) {
        if (isTaken() && (child == null || parent.isObject())) {
            return replace(added);
        }
        if (child != null) {
            return out.keep(0, child.start())
                    .value(added, JsonWriter.lineOf(child))
                    .write("," + out.spaceAfter(child))
                    .finish(child.start());
        }
        String space = previous == null ? out.lineInside(parentLine) : out.spaceAfter(previous);
        int at = previous == null ? parent.start + 1 : previous.value().end();
        out.keep(0, at).write(previous == null ? space : "," + space);
        if (parent.isObject()) {
            out.name(JsonValue.rootOf(Json.bytes(name)));
        }
        out.value(added, JsonWriter.lastLine(space));
        return previous == null ? out.write(parentLine).finish(parent.end() - 1) : out.finish(at);
    }

    byte[] remove() {
        if (pointer.isEmpty()) {
            throw EDIT_FAILED.because("A patch cannot remove the whole document. Use DELETE.");
        }
        JsonValue.Child next = existing().next();
        if (previous != null) {
            return out.keep(0, previous.value().end()).finish(value().end());
        }
        return next != null
                ? out.keep(0, existing().start()).finish(next.start())
                : out.keep(0, parent.start + 1).finish(parent.end() - 1);
    }
}

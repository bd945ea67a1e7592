package io.fencegate.gateway.edit.json;

import static io.fencegate.protocol.ProblemCode.TOO_LARGE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Builds the next text of a document from stretches of the old one, which are copied, and new values, which are laid
 * out like the old ones.
 *
 * <p>A <i>line</i> here is the line break and indent before a value, or empty where values share a line.
 */
final class JsonWriter {
    private static final Pattern LAST_LINE = Pattern.compile("\\r?\\n[ \\t]*+\\z");

    /** Longer values are written without white space, which could otherwise take many times their size. */
    private static final int INDENTED_BYTES = 16 * 1024;

    private final JsonValue document;
    private final long maxBytes;
    private final ByteArrayOutputStream out;
    private final String rootLine;
    private final String indent;
    private final String colon;

    JsonWriter(JsonValue document, long maxBytes) {
        this.document = document;
        this.maxBytes = maxBytes;
        this.out = new ByteArrayOutputStream();
        JsonValue.Child first = document.firstChild();
        String line = first == null ? "" : lineOf(first);
        this.rootLine = line.substring(0, line.indexOf('\n') + 1);
        this.indent = line.substring(rootLine.length());
        boolean spaced = (first != null && document.isObject())
                ? document.text[first.value().start - 1] == ' '
                : !line.isEmpty();
        this.colon = spaced ? ": " : ":";
    }

    String rootLine() {
        return rootLine;
    }

    static String lineOf(JsonValue.Child child) {
        return lastLine(child.leadingSpace());
    }

    static String lastLine(String space) {
        Matcher line = LAST_LINE.matcher(space);
        return line.find(Math.max(0, space.lastIndexOf('\n') - 1)) ? line.group() : "";
    }

    /** The line of the children of a value that is on this line. */
    String lineInside(String line) {
        return line.isEmpty() ? "" : line + indent;
    }

    /** The white space for a new child that follows this one. */
    String spaceAfter(JsonValue.Child sibling) {
        String space = sibling.leadingSpace();
        if (!lineOf(sibling).isEmpty()) {
            return lineOf(sibling);
        }
        return (sibling.isFirst() ? colon.endsWith(" ") : !space.isEmpty()) ? " " : "";
    }

    /** Copies a stretch of the document. */
    JsonWriter keep(int from, int to) {
        return copy(document.text, from, to);
    }

    /** Copies the rest of the document, and gives the new text. */
    byte[] finish(int from) {
        return keep(from, document.text.length).out.toByteArray();
    }

    JsonWriter write(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return copy(bytes, 0, bytes.length);
    }

    JsonWriter name(JsonValue quoted) {
        return value(quoted, "").write(colon);
    }

    /** Writes each token of the value as it was spelled, with this document's white space between them. */
    JsonWriter value(JsonValue value, String line) {
        if (value.firstChild() == null) {
            return value.isObject()
                    ? write("{}")
                    : value.isArray() ? write("[]") : copy(value.text, value.start, value.end());
        }
        String own = value.end() - value.start > INDENTED_BYTES ? "" : line;
        write(value.isObject() ? "{" : "[");
        value.children().forEach(child -> {
            write(child.isFirst() ? "" : own.isEmpty() && colon.endsWith(" ") ? ", " : ",")
                    .write(lineInside(own));
            if (value.isObject()) {
                name(child.quotedName());
            }
            value(child.value(), lineInside(own));
        });
        return write(own).write(value.isObject() ? "}" : "]");
    }

    private JsonWriter copy(byte[] text, int from, int to) {
        if (out.size() + (to - from) > maxBytes) {
            throw TOO_LARGE.because(
                    "This patch may make a document of at most %d bytes. Split it, or use GET and PUT.", maxBytes);
        }
        out.write(text, from, to - from);
        return this;
    }
}

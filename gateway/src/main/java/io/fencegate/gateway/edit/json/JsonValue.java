package io.fencegate.gateway.edit.json;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value inside a valid JSON text in UTF-8. It is only a position: nothing is parsed until it is asked for. */
final class JsonValue {
    static final JsonValue EMPTY_OBJECT = rootOf("{}".getBytes(UTF_8));

    /**
     * A member of an object, or an element of an array.
     *
     * @param gap where the white space before it starts, right after a bracket or a comma
     * @param start where a member's name starts; for an element, where its value does
     */
    record Child(int gap, int start, JsonValue value) {
        String name() {
            return new JsonValue(value.text, start).string();
        }

        /** A member's name with its quotes, as it was written. */
        JsonValue quotedName() {
            return new JsonValue(value.text, start);
        }

        String leadingSpace() {
            return new String(value.text, gap, start - gap, US_ASCII);
        }

        boolean isFirst() {
            return value.text[gap - 1] != ',';
        }

        @Nullable
        Child next() {
            int after = skipSpace(value.text, value.end());
            return value.text[after] == ',' ? childAt(value.text, after + 1, start != value.start) : null;
        }
    }

    final byte[] text;
    final int start;
    private int end;

    private JsonValue(byte[] text, int start) {
        this.text = text;
        this.start = start;
    }

    static JsonValue rootOf(byte[] text) {
        return new JsonValue(text, skipSpace(text, 0));
    }

    boolean isObject() {
        return text[start] == '{';
    }

    boolean isArray() {
        return text[start] == '[';
    }

    boolean isString() {
        return text[start] == '"';
    }

    boolean isNumber() {
        return text[start] == '-' || Character.isDigit(text[start]);
    }

    boolean isNull() {
        return text[start] == 'n';
    }

    String string() {
        String raw = new String(text, start + 1, end() - start - 2, UTF_8);
        return raw.indexOf('\\') < 0 ? raw : JsonSyntax.unescape(text, start, end());
    }

    BigDecimal number() {
        return new BigDecimal(new String(text, start, end() - start, US_ASCII));
    }

    /** Null if this is empty, or neither an object nor an array. */
    @Nullable
    Child firstChild() {
        if (!isObject() && !isArray()) {
            return null;
        }
        byte first = text[skipSpace(text, start + 1)];
        return first == '}' || first == ']' ? null : childAt(text, start + 1, isObject());
    }

    Stream<Child> children() {
        return Stream.iterate(firstChild(), Objects::nonNull, Child::next);
    }

    /** An object's members by name, in their order. This takes memory for each, so it is only for patches. */
    Map<String, Child> members() {
        Map<String, Child> members = new LinkedHashMap<>();
        children().forEach(member -> members.put(member.name(), member));
        return members;
    }

    private static Child childAt(byte[] text, int gap, boolean named) {
        int start = skipSpace(text, gap);
        int value = named ? skipSpace(text, skipSpace(text, endOfString(text, start)) + 1) : start;
        return new Child(gap, start, new JsonValue(text, value));
    }

    /** Equality as RFC 6902 has it: numbers by value, and members in any order. */
    boolean isEqualTo(JsonValue small) {
        if (isObject() && small.isObject()) {
            Map<String, Child> unmatched = small.members();
            return children().allMatch(member -> {
                        Child other = unmatched.remove(member.name());
                        return other != null && member.value.isEqualTo(other.value);
                    })
                    && unmatched.isEmpty();
        }
        if (isArray() && small.isArray()) {
            Iterator<Child> others = small.children().iterator();
            return children().allMatch(element -> others.hasNext() && element.value.isEqualTo(others.next().value))
                    && !others.hasNext();
        }
        if (isNumber() && small.isNumber()) {
            return number().compareTo(small.number()) == 0;
        }
        return (isString() && small.isString())
                ? string().equals(small.string())
                : text[start] == small.text[small.start];
    }

    /** The index just past the value. */
    int end() {
        if (end == 0) {
            end = isObject() || isArray() ? endOfContainer() : isString() ? endOfString(text, start) : endOfWord();
        }
        return end;
    }

    private int endOfContainer() {
        int at = start;
        int depth = 0;
        do {
            byte next = text[at];
            depth += next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
            at = next == '"' ? endOfString(text, at) : at + 1;
        } while (depth > 0);
        return at;
    }

    private int endOfWord() {
        int at = start;
        while (at < text.length && text[at] > ' ' && text[at] != ',' && text[at] != ']' && text[at] != '}') {
            at++;
        }
        return at;
    }

    private static int endOfString(byte[] text, int quote) {
        int at = quote + 1;
        while (text[at] != '"') {
            at += text[at] == '\\' ? 2 : 1;
        }
        return at + 1;
    }

    private static int skipSpace(byte[] text, int from) {
        int at = from;
        while (text[at] == ' ' || text[at] == '\n' || text[at] == '\r' || text[at] == '\t') {
            at++;
        }
        return at;
    }
}

package io.fencegate.common;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.Limits;
import io.fencegate.protocol.internal.Urls;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parameters of a URL. An unknown or repeated one is an error, so that a typo never widens a request. */
public final class Query {
    private final Map<String, String> values;

    public Query(@Nullable String query, String... known) {
        values = parse(requireNonNullElse(query, ""));
        for (String name : values.keySet()) {
            if (!List.of(known).contains(name)) {
                throw BAD_REQUEST.because(
                        "Unknown query parameter '%s'. This request takes %s. Write a ? in a path as %%3F.",
                        name, known.length == 0 ? "none" : String.join(", ", known));
            }
        }
    }

    /** All parameters, decoded and in their order. Fails with {@code bad-request} if one is given twice. */
    public static Map<String, String> parse(String query) {
        Map<String, String> values = new LinkedHashMap<>();
        for (String pair : query.split("&", -1)) {
            String[] parts = pair.split("=", 2);
            String name = Urls.decode(parts[0]);
            if (!pair.isEmpty() && values.put(name, parts.length == 1 ? "" : Urls.decode(parts[1])) != null) {
                throw BAD_REQUEST.because("The query parameter '%s' is given twice.", name);
            }
        }
        return values;
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    /** The value, or the empty text. */
    public String text(String name) {
        return values.getOrDefault(name, "");
    }

    /** Fails with {@code bad-request} unless the value is {@code true} or {@code false}. The name alone means true. */
    public boolean flag(String name, boolean otherwise) {
        if (!text(name).matches("true|false|")) {
            throw BAD_REQUEST.because("%s must be true or false.", name);
        }
        return has(name) ? !text(name).equals("false") : otherwise;
    }

    /** The {@code limit} parameter. */
    public int limit(int otherwise) {
        return text("limit").isEmpty() ? otherwise : (int) Limits.within("limit", number("limit"), 1, Limits.PAGE_SIZE);
    }

    /** Fails with {@code bad-request} unless the value is a whole number. */
    public long number(String name) {
        try {
            return Long.parseLong(text(name));
        } catch (NumberFormatException e) {
            throw BAD_REQUEST
                    .because("%s must be a whole number, but is '%s'.", name, text(name))
                    .causedBy(e);
        }
    }
}

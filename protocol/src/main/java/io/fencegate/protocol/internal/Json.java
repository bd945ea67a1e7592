package io.fencegate.protocol.internal;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.fencegate.protocol.ProblemException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.ToIntFunction;

/** JSON for requests, which are read strictly, and for answers, which may gain fields. */
public final class Json {
    public static final ObjectMapper MAPPER = JsonMapper.builder()
            .addModule(new JavaTimeModule())
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES, DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .build();

    private Json() {}

    public static byte[] bytes(Object value) {
        return text(value).getBytes(UTF_8);
    }

    public static String text(Object value) {
        try {
            return MAPPER.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads what another part of Fencegate wrote. Unknown fields are ignored. */
    public static <T> T read(byte[] json, Class<T> type) {
        try {
            return MAPPER.readValue(json, type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A value, and the line at which it starts. */
    public record Numbered<T>(int line, T value) {}

    /** Reads an object that a person may have typed. */
    public static <T> T readStrictly(byte[] json, Class<T> type) {
        return bind(treeOf(json), type, field -> lineOf(field, json));
    }

    /** The same, for a file whose {@code format} field, if it has one, must be from 1 to the newest. */
    public static <T> T readStrictly(byte[] json, Class<T> type, int newestFormat) {
        return bind(treeOf(json), type, newestFormat, field -> lineOf(field, json));
    }

    /** The same, for a file of objects that follow each other. A mistake in a field is given with its object's first line. */
    public static <T> List<Numbered<T>> readEachStrictly(byte[] json, Class<T> type, int newestFormat) {
        ObjectReader trees = MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        List<Numbered<T>> all = new ArrayList<>();
        try (JsonParser parser = MAPPER.createParser(json)) {
            while (parser.nextToken() != null) {
                int line = parser.currentTokenLocation().getLineNr();
                try {
                    all.add(new Numbered<>(line, bind(trees.readTree(parser), type, newestFormat, field -> line)));
                } catch (IOException e) {
                    // A missing bracket shows only on a later line.
                    boolean later = parser.currentLocation().getLineNr() > line;
                    throw notJson(e, later ? ", in the object that starts at line " + line : "");
                }
            }
        } catch (IOException e) {
            throw notJson(e, "");
        }
        return all;
    }

    private static JsonNode treeOf(byte[] json) {
        try {
            JsonNode tree = MAPPER.readTree(json);
            return tree.isMissingNode() ? MAPPER.createObjectNode() : tree;
        } catch (IOException e) {
            throw notJson(e, "");
        }
    }

    /** The format comes first, because a newer one explains its unknown fields. */
    private static <T> T bind(JsonNode tree, Class<T> type, int newestFormat, ToIntFunction<JsonPointer> lines) {
        JsonPointer field = JsonPointer.compile("/format");
        long format = tree.at(field).asLong(1);
        if (format < 1) {
            throw BAD_REQUEST.because(
                    "Line %d has format %d, but formats start at 1.", lines.applyAsInt(field), format);
        }
        if (format > newestFormat) {
            throw BAD_REQUEST.because(
                    "Line %d has format %d, and this version knows up to %d. Upgrade Fencegate.",
                    lines.applyAsInt(field), format, newestFormat);
        }
        return bind(tree, type, lines);
    }

    private static <T> T bind(JsonNode tree, Class<T> type, ToIntFunction<JsonPointer> lines) {
        if (!tree.isObject()) {
            throw BAD_REQUEST.because("Expected a JSON object at line %d.", lines.applyAsInt(JsonPointer.empty()));
        }
        try {
            return MAPPER.readerFor(type)
                    .with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .readValue(tree);
        } catch (IOException e) {
            throw e instanceof JsonMappingException mismatch
                            && !mismatch.getPath().isEmpty()
                    ? BAD_REQUEST.because("%s", explain(mismatch, lines)).causedBy(e)
                    : notJson(e, "");
        }
    }

    private static String explain(JsonMappingException mismatch, ToIntFunction<JsonPointer> lines) {
        JsonPointer field = JsonPointer.empty();
        StringBuilder name = new StringBuilder();
        for (JsonMappingException.Reference step : mismatch.getPath()) {
            String property = step.getFieldName();
            field = property == null ? field.appendIndex(step.getIndex()) : field.appendProperty(property);
            name.append(property == null ? "[" + step.getIndex() + "]" : name.isEmpty() ? property : "." + property);
        }
        int line = lines.applyAsInt(field);
        if (mismatch instanceof UnrecognizedPropertyException unknown) {
            List<String> known = unknown.getKnownPropertyIds().stream()
                    .map(String::valueOf)
                    .sorted()
                    .toList();
            return "Unknown field '%s' at line %d. The fields are %s."
                    .formatted(unknown.getPropertyName(), line, known);
        }
        return "The value of '%s' at line %d %s."
                .formatted(
                        name,
                        line,
                        mismatch instanceof MismatchedInputException input && input.getTargetType() != null
                                ? "must be " + inWords(input.getTargetType(), name.toString())
                                : "is not valid");
    }

    private static String inWords(Class<?> type, String field) {
        if (type == String.class) {
            return "text in quotes";
        }
        if (type == boolean.class || type == Boolean.class) {
            return "true or false";
        }
        if (type.isPrimitive() || Number.class.isAssignableFrom(type)) {
            return field.endsWith("Ms") ? "a whole number of milliseconds" : "a whole number";
        }
        if (type.isEnum()) {
            return "one of " + text(type.getEnumConstants());
        }
        if (type == Instant.class) {
            return "a time such as 2030-01-31T00:00:00Z";
        }
        return Collection.class.isAssignableFrom(type) ? "a list in brackets" : "an object in braces";
    }

    /** A tree has no positions, so the text is read again. */
    private static int lineOf(JsonPointer field, byte[] json) {
        try (JsonParser parser = MAPPER.createParser(json)) {
            while (parser.nextToken() != null) {
                if (parser.getParsingContext().pathAsPointer().equals(field)) {
                    return parser.currentTokenLocation().getLineNr();
                }
            }
            return 1;
        } catch (IOException e) {
            throw notJson(e, "");
        }
    }

    private static ProblemException notJson(IOException failure, String within) {
        if (failure instanceof JsonProcessingException syntax && syntax.getLocation() != null) {
            // Jackson's advice to enable one of its features is no help to a user.
            String reason = syntax.getOriginalMessage()
                    .replaceFirst("(: (enable `|maybe a \\(non-standard\\) comment)| \\([\\w ]+ at \\[Source).*", "");
            return BAD_REQUEST
                    .because(
                            "Not valid JSON at line %d%s: %s",
                            syntax.getLocation().getLineNr(), within, reason)
                    .causedBy(failure);
        }
        return BAD_REQUEST
                .because("Not valid JSON: %s", Text.rootMessage(failure))
                .causedBy(failure);
    }
}

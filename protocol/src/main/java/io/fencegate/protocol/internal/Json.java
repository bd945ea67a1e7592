package io.fencegate.protocol.internal;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.stream.Collectors;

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

    /** Reads an object that a person may have typed. */
    public static <T> T readStrictly(byte[] json, Class<T> type) {
        try {
            JsonNode tree = MAPPER.readTree(json);
            if (!tree.isObject() && !tree.isMissingNode()) {
                throw BAD_REQUEST.because("Expected a JSON object.");
            }
            return MAPPER.readerFor(type)
                    .with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .readValue(tree.isObject() ? tree : MAPPER.createObjectNode());
        } catch (IOException e) {
            throw BAD_REQUEST.because("%s", explain(e)).causedBy(e);
        }
    }

    private static String explain(IOException failure) {
        if (failure instanceof UnrecognizedPropertyException unknown) {
            return "Unknown field '%s'. The fields are %s."
                    .formatted(unknown.getPropertyName(), unknown.getKnownPropertyIds());
        }
        if (failure instanceof JsonMappingException mismatch
                && !mismatch.getPath().isEmpty()) {
            String field = mismatch.getPath().stream()
                    .map(JsonMappingException.Reference::getFieldName)
                    .filter(Objects::nonNull)
                    .collect(Collectors.joining("."));
            return "The field '%s' has the wrong type. Times are whole milliseconds, and lists go in brackets."
                    .formatted(field);
        }
        if (failure instanceof JsonProcessingException syntax && syntax.getLocation() != null) {
            // Jackson's advice to enable one of its features is no help to a user.
            String reason =
                    syntax.getOriginalMessage().replaceFirst(": (enable `|maybe a \\(non-standard\\) comment).*", "");
            return "Not valid JSON at line %d: %s"
                    .formatted(syntax.getLocation().getLineNr(), reason);
        }
        return "Not valid JSON: " + Text.rootMessage(failure);
    }
}

package io.fencegate.common;

import static io.fencegate.protocol.ProblemCode.DAMAGED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.protocol.DamagedStateException;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Json;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads Fencegate's own stored state. Each failure is a {@link DamagedStateException} that names what to repair. */
public final class StoredJson {
    private record Field(String name, Type type, boolean optional) {}

    /** Reflection on a record's annotations takes longer than parsing its JSON. */
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> record) {
            return Stream.of(record.getRecordComponents())
                    .map(component -> new Field(
                            component.getName(),
                            component.getGenericType(),
                            component.getAnnotatedType().isAnnotationPresent(Nullable.class)))
                    .toList();
        }
    };

    private StoredJson() {}

    /** Reads a document that has a {@code format} field, and refuses one whose format is newer than the reader's. */
    public static <T> T read(byte[] json, Class<T> type, int knownFormat, String what) {
        JsonNode tree = tree(json, what);
        if (!tree.path("format").isInt()) {
            throw damaged(what, "it has no format number");
        }
        requireFormat(tree.path("format").intValue(), knownFormat, what);
        return value(tree, type, what);
    }

    /** The same, for a document that was read as text. */
    public static <T> T read(String json, Class<T> type, int knownFormat, String what) {
        return read(json.getBytes(UTF_8), type, knownFormat, what);
    }

    /** Reads one part of a store whose format is kept elsewhere. */
    public static <T> T readPart(byte[] json, Class<T> type, String what) {
        return value(tree(json, what), type, what);
    }

    public static void requireFormat(int found, int known, String what) {
        if (found > known) {
            throw DAMAGED.because(
                    "Cannot read %s: it has format %d and this version knows up to %d. Upgrade Fencegate.",
                    what, found, known);
        }
    }

    public static ProblemException damaged(String what, String fault) {
        return DAMAGED.because("Cannot read %s: %s. Restore it from a backup.", what, fault);
    }

    private static JsonNode tree(byte[] json, String what) {
        try {
            return Json.MAPPER.readTree(json);
        } catch (IOException e) {
            throw damaged(what, "it is not JSON").causedBy(e);
        }
    }

    private static <T> T value(JsonNode tree, Class<T> type, String what) {
        requirePresent(tree, type, "its content", what);
        try {
            return Json.MAPPER.treeToValue(tree, type);
        } catch (IOException | IllegalArgumentException e) {
            throw damaged(what, "a field has the wrong type").causedBy(e);
        }
    }

    /** Only a {@link Nullable} component may be missing. Jackson would read a missing fence number as zero. */
    private static void requirePresent(JsonNode value, Type type, String name, String what) {
        if (value.isMissingNode() || value.isNull()) {
            throw damaged(what, name + " is missing");
        }
        if (type instanceof ParameterizedType collection) {
            Type[] arguments = collection.getActualTypeArguments();
            value.forEach(
                    element -> requirePresent(element, arguments[arguments.length - 1], "an element of " + name, what));
        } else if (type instanceof Class<?> record && record.isRecord()) {
            for (Field field : FIELDS.get(record)) {
                if (!field.optional() || value.hasNonNull(field.name())) {
                    requirePresent(value.path(field.name()), field.type(), "the field '" + field.name() + "'", what);
                }
            }
        }
    }
}

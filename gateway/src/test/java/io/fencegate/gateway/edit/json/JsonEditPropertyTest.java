package io.fencegate.gateway.edit.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Seeded edits, compared byte for byte with the same edits on a plain model. The model's scalars are the very text that
 * was written, and it prints them in one of the usual layouts.
 */
class JsonEditPropertyTest {
    private static final List<String> SCALARS = List.of(
            "-0",
            "1.2345678e7",
            "0.00000001",
            "1E+400",
            "19.90",
            "12345678901234567890123",
            "true",
            "false",
            "null",
            "\"😀\"",
            "\"\\ud83d\\ude00\"",
            "\"\\/ \\\\\"",
            "\"}],\\\"\"",
            "\"\"");
    private static final List<String> NAMES = List.of("a", "b", "é", "0", "x y");

    private Random random;

    private Object value(int depth) {
        int kind = depth == 0 ? 0 : random.nextInt(3);
        return kind == 0
                ? pick(SCALARS)
                : kind == 1
                        ? object(depth)
                        : new ArrayList<>(Stream.generate(() -> value(depth - 1))
                                .limit(random.nextInt(4))
                                .toList());
    }

    private Map<String, Object> object(int depth) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            object.put(pick(NAMES), value(depth - 1));
        }
        return object;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** With an empty line everything is on one, without white space. */
    private static String print(Object value, String line, String indent) {
        if (value instanceof String scalar) {
            return scalar;
        }
        String inner = line.isEmpty() ? "" : line + indent;
        List<String> children = value instanceof Map<?, ?> object
                ? object.entrySet().stream()
                        .map(member -> '"'
                                + (String) member.getKey()
                                + (line.isEmpty() ? "\":" : "\": ")
                                + print(member.getValue(), inner, indent))
                        .toList()
                : ((List<?>) value)
                        .stream().map(element -> print(element, inner, indent)).toList();
        String content = children.isEmpty() ? "" : inner + String.join("," + inner, children) + line;
        return value instanceof Map ? "{" + content + "}" : "[" + content + "]";
    }

    @SuppressWarnings("unchecked")
    private static Object merged(Object target, Object patch) {
        if (!(patch instanceof Map)) {
            return patch;
        }
        Map<String, Object> result = target instanceof Map ? (Map<String, Object>) target : new LinkedHashMap<>();
        ((Map<String, Object>) patch)
                .forEach((name, change) ->
                        result.compute(name, (same, old) -> change.equals("null") ? null : merged(old, change)));
        return result;
    }

    /** Makes a random change somewhere in the container, and gives the operation that does the same. */
    @SuppressWarnings("unchecked")
    private String change(Object container, String pointer) {
        Map<String, Object> object = container instanceof Map ? (Map<String, Object>) container : null;
        List<Object> array = object == null ? (List<Object>) container : null;
        String name = pick(NAMES);
        int index = array == null ? 0 : random.nextInt(array.size() + 1);
        Object old = object != null ? object.get(name) : index < array.size() ? array.get(index) : null;
        String path = pointer + "/" + (object != null ? name : index);
        if (old != null && !(old instanceof String) && random.nextInt(3) > 0) {
            return change(old, path);
        }
        String op = old == null ? "add" : pick(List.of("add", "replace", "remove", "test"));
        Object value = op.equals("test") ? old : value(2);
        if (object != null) {
            object.compute(name, (same, before) -> op.equals("remove") ? null : value);
        } else if (op.equals("add")) {
            array.add(index, value);
        } else if (op.equals("remove")) {
            array.remove(index);
        } else {
            array.set(index, value);
        }
        return "{\"op\":\"%s\",\"path\":\"%s\",\"value\":%s}".formatted(op, path, print(value, "\n", " "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n  ", "\r\n\t"})
    void everyOtherByteStaysAndNewValuesFollowTheLayout(String firstLine) {
        String line = firstLine.substring(0, firstLine.indexOf('\n') + 1);
        String indent = firstLine.substring(line.length());
        for (int seed = 0; seed < 2000; seed++) {
            random = new Random(seed);
            Map<String, Object> model = new LinkedHashMap<>(Map.of("kept", pick(SCALARS)));
            model.putAll(object(4));
            byte[] file = (print(model, line, indent) + line).getBytes(UTF_8);
            for (int edit = 0; edit < 5; edit++) {
                String patch = random.nextBoolean()
                        ? "[" + change(model, "") + "," + change(model, "") + "]"
                        : mergeInto(model);

                file = JsonEdit.BY_SHAPE.apply(file, patch.getBytes(UTF_8));

                assertThat(new String(file, UTF_8))
                        .as("seed %d, %s", seed, patch)
                        .isEqualTo(print(model, line, indent) + line);
            }
        }
    }

    private String mergeInto(Map<String, Object> model) {
        Map<String, Object> patch = object(3);
        String text = print(patch, "\n", "   ");
        merged(model, patch);
        return text;
    }
}

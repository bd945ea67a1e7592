package io.fencegate.gateway.edit.json;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** JSON Merge Patch (RFC 7396), in one pass over the document. */
record MergePatch(JsonWriter out) {
    static byte[] apply(JsonValue document, JsonValue patch, long maxBytes) {
        JsonWriter out = new JsonWriter(document, maxBytes).keep(0, document.start);
        new MergePatch(out).merge(document, patch, out.rootLine());
        return out.finish(document.end());
    }

    private void merge(JsonValue target, JsonValue patch, String line) {
        if (!patch.isObject()) {
            out.value(patch, line);
            return;
        }
        Map<String, JsonValue.Child> changes = patch.members();
        JsonValue.Child first = target.isObject() ? target.firstChild() : null;
        JsonValue.Child last = null;
        String firstSpace = first == null ? out.lineInside(line) : first.leadingSpace();
        boolean empty = true;
        out.write("{");
        for (JsonValue.Child member = first; member != null; member = member.next()) {
            last = member;
            JsonValue.Child change = changes.isEmpty() ? null : changes.remove(member.name());
            if (change == null || !change.value().isNull()) {
                out.write(empty ? firstSpace : "," + member.leadingSpace());
                keepOrMerge(member, change);
                empty = false;
            }
        }
        String space = last != null ? out.spaceAfter(last) : firstSpace;
        for (JsonValue.Child added : changes.values()) {
            if (!added.value().isNull()) {
                out.write(empty ? firstSpace : "," + space).name(added.quotedName());
                merge(JsonValue.EMPTY_OBJECT, added.value(), JsonWriter.lastLine(space));
                empty = false;
            }
        }
        if (last != null && !empty) {
            out.keep(last.value().end(), target.end());
        } else {
            out.write(empty ? "}" : line + "}");
        }
    }

    private void keepOrMerge(JsonValue.Child member, JsonValue.@Nullable Child change) {
        JsonValue value = member.value();
        out.keep(member.start(), change == null ? value.end() : value.start);
        if (change != null) {
            merge(value, change.value(), JsonWriter.lineOf(member));
        }
        JsonValue.Child next = member.next();
        if (next != null) {
            out.keep(value.end(), next.gap() - 1);
        }
    }
}

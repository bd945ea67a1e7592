package io.fencegate.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.client.Content;
import io.fencegate.client.FileVersion;
import io.fencegate.common.StoredJson;
import io.fencegate.protocol.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The attributes of a folder's files, which a local folder has no place for. Its format is in {@code docs/formats.md}. */
final class AttributesFile {
    private static final int FORMAT = 1;

    /** The path is relative to the folder. */
    record Line(int format, String path, FileVersion version) {}

    private final Map<String, FileVersion> versions = new HashMap<>();

    static String line(String path, FileVersion version) {
        return Json.text(new Line(FORMAT, path, version)) + "\n";
    }

    /** Without a file, no path has attributes. */
    AttributesFile(@Nullable Path file) throws IOException {
        for (String text : file == null ? List.<String>of() : Files.readAllLines(file)) {
            if (!text.isBlank()) {
                Line line = StoredJson.read(text, Line.class, FORMAT, "the attributes in " + file);
                versions.put(line.path(), line.version());
            }
        }
    }

    Content applyTo(String path, Content content) {
        FileVersion version = versions.get(path);
        if (version == null) {
            return content;
        }
        Content result = content.like(version)
                .withCacheControl(requireNonNullElse(version.cacheControl(), ""))
                .withDisposition(requireNonNullElse(version.contentDisposition(), ""))
                .withLanguage(requireNonNullElse(version.contentLanguage(), ""));
        for (Map.Entry<String, String> entry : version.metadata().entrySet()) {
            result = result.withMetadata(entry.getKey(), entry.getValue());
        }
        return result;
    }
}

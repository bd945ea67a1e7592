package io.fencegate.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.cli.terminal.Messages;
import io.fencegate.client.Content;
import io.fencegate.client.FileVersion;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.HeaderText;
import io.fencegate.protocol.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The attributes of a folder's files, which a local folder has no place for. Its format is in {@code docs/formats.md}. */
final class AttributesFile {
    private static final int FORMAT = 1;

    /** The path is relative to the folder. A person may have edited the line, so any part can be missing. */
    record Line(
            @Nullable Integer format,
            @Nullable String path,
            @Nullable Version version) {}

    /** The ETag, the size and the writer are for people to read, and are not applied. */
    record Version(
            @Nullable String etag,
            @Nullable Long size,
            @Nullable String contentType,
            @Nullable String contentEncoding,
            @Nullable String cacheControl,
            @Nullable String contentDisposition,
            @Nullable String contentLanguage,
            @Nullable Map<String, @Nullable String> metadata,
            @Nullable Object writer) {}

    /** What a write sets. An empty value removes a header. */
    private record Attributes(
            String type,
            String encoding,
            String cacheControl,
            String disposition,
            String language,
            Map<String, String> metadata) {
        /** Throws an {@link IllegalArgumentException} if a write could not send them. */
        static Attributes of(Version version) {
            Map<String, String> metadata = new HashMap<>();
            if (version.metadata() != null) {
                version.metadata().forEach((name, value) -> {
                    if (value == null) {
                        throw new IllegalArgumentException("the metadata '" + name + "' has no value");
                    }
                    metadata.put(name, text(value));
                });
            }
            Attributes attributes = new Attributes(
                    text(version.contentType()),
                    text(version.contentEncoding()),
                    text(version.cacheControl()),
                    text(version.contentDisposition()),
                    text(version.contentLanguage()),
                    metadata);
            var unused = attributes.applyTo(Content.of(""));
            return attributes;
        }

        /** Some lists hold each byte of a value as one character. */
        private static String text(@Nullable String value) {
            return HeaderText.fromBytes(requireNonNullElse(value, ""));
        }

        Content applyTo(Content content) {
            Content result = content.withType(type)
                    .withEncoding(encoding)
                    .withCacheControl(cacheControl)
                    .withDisposition(disposition)
                    .withLanguage(language);
            for (Map.Entry<String, String> entry : metadata.entrySet()) {
                result = result.withMetadata(entry.getKey(), entry.getValue());
            }
            return result;
        }
    }

    private record Entry(int line, String path, Attributes attributes) {}

    private final Map<String, Entry> byFile;

    private AttributesFile(Map<String, Entry> byFile) {
        this.byFile = byFile;
    }

    static String line(String path, FileVersion file) {
        Version version = new Version(
                file.etag(),
                file.size(),
                file.contentType(),
                file.contentEncoding(),
                file.cacheControl(),
                file.contentDisposition(),
                file.contentLanguage(),
                new HashMap<>(file.metadata()),
                file.writer());
        return Json.text(new Line(FORMAT, path, version)) + "\n";
    }

    /**
     * Reads the list for these files below the root, and reports a line or a file that is left over. Without a list, no file
     * has attributes.
     *
     * @throws SetupException if the list has a mistake, or does not fit the files
     */
    static AttributesFile read(@Nullable Path list, Path root, List<Path> files) {
        if (list == null) {
            return new AttributesFile(Map.of());
        }
        try {
            List<String> names =
                    files.stream().map(file -> root.relativize(file).toString()).toList();
            return new AttributesFile(match(entries(Files.readAllBytes(list)), root, names));
        } catch (IOException | ProblemException | SetupException e) {
            throw new SetupException("Cannot use the attributes in " + list, e);
        }
    }

    private static List<Entry> entries(byte[] list) {
        List<Entry> entries = new ArrayList<>();
        for (Json.Numbered<Line> each : Json.readEachStrictly(list, Line.class, FORMAT)) {
            Line line = each.value();
            if (line.path() == null || line.version() == null) {
                throw new SetupException("Line " + each.line() + " needs a 'path' and a 'version'.");
            }
            try {
                entries.add(new Entry(
                        each.line(), Path.of(line.path()).normalize().toString(), Attributes.of(line.version())));
            } catch (IllegalArgumentException e) {
                throw new SetupException("Line " + each.line() + ": " + e.getMessage() + ".");
            }
        }
        if (entries.isEmpty()) {
            throw new SetupException("It is empty. Make it again with get -r --attributes.");
        }
        return entries;
    }

    /**
     * Some file systems and archivers change the Unicode form of names. A store can hold both forms as two files, so another
     * form counts only between a line and a file that both have no exact match.
     */
    private static Map<String, Entry> match(List<Entry> entries, Path root, List<String> files) {
        Set<String> present = Set.copyOf(files);
        Set<String> listed = entries.stream().map(Entry::path).collect(Collectors.toSet());
        Map<String, List<String>> unlistedByForm = files.stream()
                .filter(file -> !listed.contains(file))
                .collect(Collectors.groupingBy(AttributesFile::composed));
        Map<String, Entry> byFile = new HashMap<>();
        List<Entry> unused = new ArrayList<>();
        for (Entry entry : entries) {
            List<String> fitting = present.contains(entry.path())
                    ? List.of(entry.path())
                    : unlistedByForm.getOrDefault(composed(entry.path()), List.of());
            if (fitting.isEmpty()) {
                unused.add(entry);
            }
            for (String file : fitting) {
                Entry earlier = byFile.putIfAbsent(file, entry);
                if (earlier != null && !earlier.attributes().equals(entry.attributes())) {
                    throw new SetupException("Lines %d and %d give '%s' different attributes. Remove one of them."
                            .formatted(earlier.line(), entry.line(), file));
                }
            }
        }
        checkLeftovers(
                unused, files.stream().filter(file -> !byFile.containsKey(file)).toList(), root);
        return byFile;
    }

    private static String composed(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }

    /** Files may have been added or removed. Where both seem so, a line may be meant for a file that would go without it. */
    private static void checkLeftovers(List<Entry> unused, List<String> unlisted, Path root) {
        List<String> findings = new ArrayList<>();
        if (!unused.isEmpty()) {
            findings.add("Line %d names '%s', which is no file in %s%s."
                    .formatted(unused.get(0).line(), unused.get(0).path(), root, andMore(unused)));
        }
        if (!unlisted.isEmpty()) {
            findings.add("There is no line for '%s'%s.".formatted(unlisted.get(0), andMore(unlisted)));
        }
        if (findings.size() > 1) {
            throw new SetupException(String.join(" ", findings)
                    + " Paths are relative to the folder. Correct them, or remove the lines of files that are gone.");
        }
        findings.forEach(finding -> Messages.report("The attributes list differs from the folder. " + finding));
    }

    private static String andMore(List<?> all) {
        return all.size() > 1 ? " (and " + (all.size() - 1) + " more)" : "";
    }

    Content applyTo(String path, Content content) {
        Entry entry = byFile.get(path);
        return entry == null ? content : entry.attributes().applyTo(content);
    }
}

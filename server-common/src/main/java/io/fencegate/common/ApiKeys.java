package io.fencegate.common;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.LockName;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The auth file: API keys as hashes, each with a role and prefixes. Its format is in {@code docs/formats.md}. */
public final class ApiKeys {
    private static final int FORMAT = 1;

    record AuthFile(@Nullable Integer format, @Nullable List<Entry> keys) {}

    record Entry(
            @Nullable String name,
            @Nullable String role,
            @Nullable List<String> prefixes,
            @Nullable String sha256) {}

    private final Map<String, Caller> byHash = new HashMap<>();

    private ApiKeys(List<Entry> entries, Path file) {
        Set<String> names = new HashSet<>();
        for (Entry entry : entries) {
            String name = entry == null ? null : entry.name();
            if (name == null || !name.matches("[\\w.@-]{1,64}") || !names.add(name)) {
                throw new SetupException(
                        "Each key in " + file + " needs a name of its own, of up to 64 letters, digits and . @ - _");
            }
            String hash = requireNonNullElse(entry.sha256(), "").toLowerCase(Locale.ROOT);
            if (!hash.matches("[0-9a-f]{64}") || byHash.put(hash, caller(name, entry, file)) != null) {
                throw new SetupException(
                        "The key '" + name + "' in " + file + " needs a sha256 of its own, of 64 hex digits.");
            }
        }
    }

    private static Caller caller(String name, Entry entry, Path file) {
        String role = requireNonNullElse(entry.role(), "").toUpperCase(Locale.ROOT);
        if (!role.matches("READ|WRITE|ADMIN")) {
            throw new SetupException(
                    "The role of the key '" + name + "' in " + file + " must be read, write or admin.");
        }
        // An empty list could mean everything or nothing, and a wrong guess would open the whole store.
        if (entry.prefixes() != null && entry.prefixes().isEmpty()) {
            throw new SetupException("The key '" + name + "' in " + file
                    + " has an empty list of prefixes. Leave the field out to allow every path.");
        }
        try {
            List<String> prefixes = requireNonNullElse(entry.prefixes(), List.of());
            return new Caller(
                    name,
                    Caller.Role.valueOf(role),
                    prefixes.stream()
                            .map(prefix -> new LockName(requireNonNullElse(prefix, "")))
                            .toList());
        } catch (ProblemException e) {
            throw new SetupException("A prefix of the key '" + name + "' in " + file + " is wrong", e);
        }
    }

    /** Reads the file, or throws a {@link SetupException} that names the mistake in it. */
    public static ApiKeys load(Path file) {
        return new ApiKeys(entries(file), file);
    }

    private static List<Entry> entries(Path file) {
        try {
            AuthFile content = Json.readStrictly(Files.readAllBytes(file), AuthFile.class);
            StoredJson.requireFormat(requireNonNullElse(content.format(), FORMAT), FORMAT, "it");
            return requireNonNullElse(content.keys(), List.of());
        } catch (IOException | ProblemException e) {
            throw new SetupException("Cannot use the auth file " + file, e);
        }
    }

    /** Makes a key, adds its hash to the file, which is created if need be, and returns the key. */
    public static String create(Path file, String name, String role, List<String> prefixes) {
        // 256 random bits cannot be guessed from their hash, so the hash needs no salt and may be fast.
        String key = "fg_" + Secrets.random() + Secrets.random();
        List<Entry> entries = new ArrayList<>(Files.exists(file) ? entries(file) : List.of());
        entries.add(new Entry(name, role, prefixes.isEmpty() ? null : prefixes, Secrets.sha256Hex(key)));
        var unused = new ApiKeys(entries, file);
        String lines = entries.stream().map(Json::text).collect(Collectors.joining(",\n  "));
        try {
            Path draft = Files.writeString(
                    file.resolveSibling(file.getFileName() + ".new"),
                    "{\"format\": " + FORMAT + ", \"keys\": [\n  " + lines + "\n]}\n");
            if (Files.exists(file)) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new SetupException("Cannot write the auth file " + file, e);
        }
        return key;
    }

    /** The caller whose key this is. */
    public Optional<Caller> find(String key) {
        return Optional.ofNullable(byHash.get(Secrets.sha256Hex(key)));
    }
}

package io.fencegate.common;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.LockName;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Secrets;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The auth file: API keys as hashes, each with a role and prefixes. Its format is in {@code docs/formats.md}. */
public final class ApiKeys {
    private static final int FORMAT = 2;
    private static final int MIN_SECRET_CHARS = 32;

    record AuthFile(
            @Nullable Integer format,
            @Nullable String s3Secret,
            @Nullable List<Entry> keys) {
        List<Entry> entries() {
            return requireNonNullElse(keys, List.of());
        }
    }

    record Entry(
            @Nullable String name,
            @Nullable String role,
            @Nullable List<String> prefixes,
            @Nullable String sha256) {}

    private final Map<String, Caller> byHash = new HashMap<>();

    private final Map<String, String> hashesByName = new HashMap<>();
    private final @Nullable String s3Secret;

    private ApiKeys(AuthFile content, Path file) {
        s3Secret = content.s3Secret();
        if (s3Secret != null && s3Secret.length() < MIN_SECRET_CHARS) {
            throw new SetupException(
                    "The s3Secret in " + file + " needs " + MIN_SECRET_CHARS + " or more random characters.");
        }
        for (Entry entry : content.entries()) {
            String name = entry == null ? null : entry.name();
            if (name == null || !name.matches("[\\w.@-]{1,64}") || hashesByName.containsKey(name)) {
                throw new SetupException(
                        "Each key in " + file + " needs a name of its own, of up to 64 letters, digits and . @ - _");
            }
            String hash = requireNonNullElse(entry.sha256(), "").toLowerCase(Locale.ROOT);
            if (!hash.matches("[0-9a-f]{64}") || byHash.put(hash, caller(name, entry, file)) != null) {
                throw new SetupException(
                        "The key '" + name + "' in " + file + " needs a sha256 of its own, of 64 hex digits.");
            }
            hashesByName.put(name, hash);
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
        return new ApiKeys(read(file), file);
    }

    private static AuthFile read(Path file) {
        try {
            AuthFile content = Json.readStrictly(Files.readAllBytes(file), AuthFile.class);
            StoredJson.requireFormat(requireNonNullElse(content.format(), FORMAT), FORMAT, "it");
            return content;
        } catch (IOException | ProblemException e) {
            throw new SetupException("Cannot use the auth file " + file, e);
        }
    }

    /**
     * Makes a key, adds its hash to the file, and returns the key. A new file can be read only by its owner. A file gains an
     * S3 secret unless everyone can read it.
     */
    public static String create(Path file, String name, String role, List<String> prefixes) {
        // 256 random bits cannot be guessed from their hash, so the hash needs no salt and may be fast.
        String key = "fg_" + Secrets.random() + Secrets.random();
        AuthFile old = Files.exists(file) ? read(file) : new AuthFile(null, null, null);
        List<Entry> entries = new ArrayList<>(old.entries());
        entries.add(new Entry(name, role, prefixes.isEmpty() ? null : prefixes, Secrets.sha256Hex(key)));
        var unused = new ApiKeys(new AuthFile(FORMAT, old.s3Secret(), entries), file);
        try {
            Path draft = file.resolveSibling(file.getFileName() + ".new");
            Files.deleteIfExists(draft);
            Files.createFile(draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            PosixFileAttributes access =
                    Files.readAttributes(Files.exists(file) ? file : draft, PosixFileAttributes.class);
            boolean addSecret =
                    old.s3Secret() == null && !access.permissions().contains(PosixFilePermission.OTHERS_READ);
            Files.writeString(draft, text(addSecret ? Secrets.random() + Secrets.random() : old.s3Secret(), entries));
            PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
            view.setPermissions(access.permissions());
            keepOwners(view, access);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new SetupException("Cannot write the auth file " + file, e);
        }
        return key;
    }

    /** A server that runs as another user may read the file through them. */
    private static void keepOwners(PosixFileAttributeView draft, PosixFileAttributes access) throws IOException {
        try {
            draft.setGroup(access.group());
            draft.setOwner(access.owner());
        } catch (FileSystemException onlyRootMay) {
            // The file then belongs to whoever has added the key.
        }
    }

    /** One line for each key. */
    private static String text(@Nullable String s3Secret, List<Entry> entries) {
        return "{\"format\": " + (s3Secret == null ? "1" : FORMAT + ", \"s3Secret\": " + Json.text(s3Secret))
                + ", \"keys\": [\n  " + entries.stream().map(Json::text).collect(Collectors.joining(",\n  "))
                + "\n]}\n";
    }

    /** What S3 credentials are derived from. */
    public Optional<String> s3Secret() {
        return Optional.ofNullable(s3Secret);
    }

    Optional<Caller> named(String name) {
        return Optional.ofNullable(hashesByName.get(name)).map(byHash::get);
    }

    String hashOf(Caller caller) {
        return requireNonNull(hashesByName.get(caller.name()));
    }

    /** The caller whose key this is. */
    public Optional<Caller> find(String key) {
        return Optional.ofNullable(byHash.get(Secrets.sha256Hex(key)));
    }
}

package io.fencegate.common;

import static io.fencegate.protocol.ProblemCode.UNAUTHORIZED;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.LockName;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The API keys of one version of the {@link AuthFile}: as hashes, each with a role, prefixes and perhaps an expiry. */
public final class ApiKeys {
    private static final int MIN_SECRET_CHARS = 32;

    /** A key, without anything by which it could be used. */
    public record Key(Caller caller, @Nullable Instant expires) {
        public boolean hasExpired() {
            return expires != null && !Instant.now().isBefore(expires);
        }

        /** Fails with {@code unauthorized} once it has expired. */
        Caller validCaller() {
            if (hasExpired()) {
                throw UNAUTHORIZED.because(
                        "The API key '%s' expired at %s. Ask for a new one.", caller.name(), expires);
            }
            return caller;
        }
    }

    private final Map<String, Key> byHash = new LinkedHashMap<>();
    private final Map<String, String> hashesByName = new HashMap<>();
    private final @Nullable String s3Secret;

    ApiKeys(AuthFile content, Path file) {
        s3Secret = content.s3Secret();
        if (s3Secret != null && s3Secret.length() < MIN_SECRET_CHARS) {
            throw new SetupException(
                    "The s3Secret in " + file + " needs " + MIN_SECRET_CHARS + " or more random characters.");
        }
        for (AuthFile.Entry entry : content.entries()) {
            String name = entry == null ? null : entry.name();
            if (name == null || !isName(name) || hashesByName.containsKey(name)) {
                throw new SetupException(
                        "Each key in %s needs a name of its own, of up to 64 letters, digits and . @ - _ (see key %d of %d)."
                                .formatted(
                                        file,
                                        hashesByName.size() + 1,
                                        content.entries().size()));
            }
            String hash = requireNonNullElse(entry.sha256(), "").toLowerCase(Locale.ROOT);
            if (!hash.matches("[0-9a-f]{64}")
                    || byHash.put(
                                    hash,
                                    new Key(
                                            caller(
                                                    name,
                                                    entry,
                                                    content.entries().size() > 1,
                                                    file),
                                            expiry(name, entry.expires(), file)))
                            != null) {
                throw new SetupException(
                        "The key '" + name + "' in " + file + " needs a sha256 of its own, of 64 hex digits.");
            }
            hashesByName.put(name, hash);
        }
    }

    static boolean isName(String name) {
        return name.matches("[\\w.@-]{1,64}");
    }

    private static Caller caller(String name, AuthFile.Entry entry, boolean oneOfSeveral, Path file) {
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
                            .toList(),
                    oneOfSeveral,
                    Audit.NONE);
        } catch (ProblemException e) {
            throw new SetupException("A prefix of the key '" + name + "' in " + file + " is wrong", e);
        }
    }

    private static @Nullable Instant expiry(String name, @Nullable String text, Path file) {
        try {
            return text == null
                    ? null
                    : OffsetDateTime.parse(text.strip().replace(' ', 'T')).toInstant();
        } catch (DateTimeParseException e) {
            throw new SetupException("The expiry of the key '" + name + "' in " + file
                    + " must be a time with its zone, as in 2030-01-31T00:00:00Z.");
        }
    }

    /** Reads the file, or throws a {@link SetupException} that names the mistake in it. */
    public static ApiKeys load(Path file) {
        AuthFile content = AuthFile.read(file);
        // An editor can empty the file for a moment, which must not lock everyone out.
        if (content.keys() == null) {
            throw new SetupException(
                    "The auth file " + file + " has no list of keys. Make one with 'fencegate create-key'.");
        }
        return new ApiKeys(content, file);
    }

    /** In the file's order, expired ones too. */
    public List<Key> all() {
        return List.copyOf(byHash.values());
    }

    /** What S3 credentials are derived from. */
    public Optional<String> s3Secret() {
        return Optional.ofNullable(s3Secret);
    }

    Optional<String> hashOf(String name) {
        return Optional.ofNullable(hashesByName.get(name));
    }

    /** The caller whose key has this hash. Fails with {@code unauthorized} if it has expired. */
    Optional<Caller> withHash(String hash) {
        return Optional.ofNullable(byHash.get(hash)).map(Key::validCaller);
    }
}

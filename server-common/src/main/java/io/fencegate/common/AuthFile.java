package io.fencegate.common;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.internal.Threads;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.protocol.internal.Text;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The auth file as it is stored, and the changes that commands make to it. Its format is in {@code docs/formats.md}. */
public record AuthFile(
        @Nullable Integer format,
        @Nullable String s3Secret,
        @Nullable List<Entry> keys) {
    private static final int FORMAT = 3;
    private static final Duration TURN_TIMEOUT = Duration.ofSeconds(15);

    /** One API key. A person may have typed it, so {@link ApiKeys} checks every part. */
    public record Entry(
            @Nullable String name,
            @Nullable String role,
            @Nullable List<String> prefixes,
            @Nullable String expires,
            @Nullable String sha256) {}

    List<Entry> entries() {
        return requireNonNullElse(keys, List.of());
    }

    /** Throws a {@link SetupException} if it cannot be read, or is no auth file. */
    static AuthFile read(Path file) {
        try {
            return Json.readStrictly(Files.readAllBytes(file), AuthFile.class, FORMAT);
        } catch (IOException e) {
            throw new SetupException("Cannot use the auth file " + file, e);
        } catch (ProblemException e) {
            // The parser repeats the word that it stumbles on, which can be the S3 secret.
            throw new SetupException("Cannot use the auth file " + file + ": "
                    + Text.oneLine(e.getMessage()).replaceAll("(token|field) '[^']{16,}'", "$1"));
        }
    }

    /**
     * Makes a key, adds its hash to the file, and returns the key. A new file can be read only by its owner. A file gains an
     * S3 secret unless everyone can read it.
     *
     * @param expires null for never
     */
    public static String addKey(Path file, String name, String role, List<String> prefixes, @Nullable Instant expires) {
        // 256 random bits cannot be guessed from their hash, so the hash needs no salt and may be fast.
        String key = "fg_" + Secrets.random() + Secrets.random();
        Entry entry = new Entry(
                name,
                role,
                prefixes.isEmpty() ? null : prefixes,
                expires == null ? null : expires.toString(),
                Secrets.sha256Hex(key));
        change(
                file,
                true,
                entries -> Stream.concat(entries.stream(), Stream.of(entry)).toList());
        return key;
    }

    /** Removes a key, or throws a {@link SetupException} if the file has none of that name. */
    public static void removeKey(Path file, String name) {
        change(file, false, entries -> {
            List<Entry> rest = entries.stream()
                    .filter(entry -> entry == null || !name.equals(entry.name()))
                    .toList();
            if (rest.size() == entries.size()) {
                throw new SetupException(file + " has no key '" + name + "'. 'fencegate list-keys' shows their names.");
            }
            return rest;
        });
    }

    /** The draft is also the lock, so that of two commands neither undoes the other. A link to the file stays a link. */
    private static void change(Path named, boolean addSecret, UnaryOperator<List<Entry>> change) {
        try {
            Path file = Files.exists(named) || !addSecret ? named.toRealPath() : named;
            Path draft = newDraft(file);
            try {
                boolean exists = Files.exists(file);
                AuthFile old = exists ? read(file) : new AuthFile(null, null, null);
                PosixFileAttributes access = Files.readAttributes(exists ? file : draft, PosixFileAttributes.class);
                boolean gainsSecret = addSecret
                        && old.s3Secret() == null
                        && !access.permissions().contains(PosixFilePermission.OTHERS_READ);
                AuthFile next = new AuthFile(
                        FORMAT,
                        gainsSecret ? Secrets.random() + Secrets.random() : old.s3Secret(),
                        change.apply(old.entries()));
                var unused = new ApiKeys(next, named);
                Files.writeString(draft, next.text(), StandardOpenOption.WRITE, StandardOpenOption.SYNC);
                keepAccess(Files.getFileAttributeView(draft, PosixFileAttributeView.class), access);
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException | RuntimeException e) {
                Files.deleteIfExists(draft);
                throw e;
            }
        } catch (IOException e) {
            throw new SetupException("Cannot change the auth file " + named, e);
        }
    }

    private static Path newDraft(Path file) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        long deadline = System.nanoTime() + TURN_TIMEOUT.toNanos();
        while (true) {
            try {
                return Files.createFile(
                        draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            } catch (FileAlreadyExistsException taken) {
                if (System.nanoTime() - deadline > 0) {
                    throw new SetupException(
                            "Another command is changing " + file + ". If none is running, delete " + draft + ".");
                }
                Threads.sleep(Duration.ofMillis(20));
            }
        }
    }

    /** A server that runs as another user may read the file through its owner or its group. */
    private static void keepAccess(PosixFileAttributeView draft, PosixFileAttributes access) throws IOException {
        draft.setPermissions(access.permissions());
        try {
            draft.setGroup(access.group());
            draft.setOwner(access.owner());
        } catch (FileSystemException onlyRootMay) {
            // The file then belongs to whoever has changed it.
        }
    }

    /** One line for each key, in the oldest format that can hold it all. */
    private String text() {
        int needed = entries().stream().anyMatch(entry -> entry.expires() != null) ? FORMAT : s3Secret != null ? 2 : 1;
        return "{\"format\": " + needed + (s3Secret == null ? "" : ", \"s3Secret\": " + Json.text(s3Secret))
                + ", \"keys\": ["
                + entries().stream().map(entry -> "\n  " + Json.text(entry)).collect(Collectors.joining(","))
                + "\n]}\n";
    }
}

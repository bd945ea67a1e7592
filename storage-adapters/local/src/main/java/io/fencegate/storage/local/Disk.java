package io.fencegate.storage.local;

import static io.fencegate.protocol.ProblemCode.STORAGE_FULL;
import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.regex.Pattern;

/** Durable file operations. */
final class Disk {
    private static final int BUFFER_BYTES = 64 * 1024;

    private static final Pattern FULL = Pattern.compile("(No space left on device|quota exceeded)$");
    private static final Pattern REFUSED = Pattern.compile(
            "(Permission denied|Operation not permitted|Operation not supported|Read-only file system|File name too long|File too large|cross-device link)$");

    private Disk() {}

    /** Empty only if the file surely does not exist. Follows no link. */
    static Optional<BasicFileAttributes> attributes(Path file) throws IOException {
        try {
            return Optional.of(Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        }
    }

    static void write(Path file, InputStream content) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            append(channel, content);
            channel.force(true);
        }
    }

    static void append(FileChannel channel, InputStream content) throws IOException {
        OutputStream out = Channels.newOutputStream(channel);
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count; (count = content.read(buffer)) >= 0; ) {
            out.write(buffer, 0, count);
        }
    }

    static void createFolders(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Path parent = parent(folder.toAbsolutePath());
            createFolders(parent);
            Files.createDirectories(folder);
            sync(parent);
        }
    }

    static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }

    /** Makes a change durable that is already visible, so that a failure is no longer a refusal. */
    static void syncCommit(Path target, FilePath path) {
        try {
            sync(parent(target));
        } catch (IOException e) {
            throw Failures.outcomeUnknown(path, e);
        }
    }

    static Path parent(Path file) {
        return requireNonNull(file.getParent());
    }

    /** Java gives the C library's text, and no error number. */
    static ProblemException failure(IOException cause) {
        String reason = Text.rootMessage(cause);
        boolean refused = cause instanceof AccessDeniedException
                || REFUSED.matcher(reason).find();
        ProblemCode code = FULL.matcher(reason).find() ? STORAGE_FULL : refused ? STORE_REFUSED : UNAVAILABLE;
        return code.because("The storage folder failed: %s. Nothing was written.", reason)
                .causedBy(cause);
    }
}

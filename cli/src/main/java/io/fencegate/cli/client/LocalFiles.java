package io.fencegate.cli.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.internal.Secrets;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Saves downloads. */
final class LocalFiles {
    static final String STANDARD_OUTPUT = "/dev/stdout";

    /** These name a file that is open already, perhaps a log that others write too. */
    private static final Pattern DESCRIPTOR = Pattern.compile("/dev/std(out|err)|/(?:dev|proc/self)/fd/([0-9]+)");

    private LocalFiles() {}

    /** A download that breaks off leaves an old regular file as it was. Closes the download. */
    static void save(InputStream download, Path target) throws IOException {
        try (download) {
            Matcher descriptor =
                    DESCRIPTOR.matcher(target.toAbsolutePath().normalize().toString());
            String which = descriptor.matches() ? requireNonNullElse(descriptor.group(1), descriptor.group(2)) : "";
            if (which.matches("out|1|err|2")) {
                download.transferTo(
                        new FileOutputStream(which.matches("out|1") ? FileDescriptor.out : FileDescriptor.err));
            } else if (!which.isEmpty() || (Files.exists(target) && !Files.isRegularFile(target))) {
                copy(download, target);
            } else {
                replace(download, target);
            }
        }
    }

    private static void replace(InputStream content, Path target) throws IOException {
        boolean exists = Files.exists(target);
        Path real = exists
                ? target.toRealPath()
                : requireNonNull(target.toAbsolutePath().getParent())
                        .toRealPath()
                        .resolve(target.getFileName());
        Path draft = Files.createFile(real.resolveSibling(".fencegate-" + Secrets.random()));
        draft.toFile().deleteOnExit();
        try (OutputStream out = Files.newOutputStream(draft)) {
            if (exists) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(real));
            }
            content.transferTo(out);
        }
        Files.move(draft, real, StandardCopyOption.ATOMIC_MOVE);
    }

    private static void copy(InputStream content, Path target) throws IOException {
        try (OutputStream out = Files.newOutputStream(target, StandardOpenOption.APPEND)) {
            content.transferTo(out);
        }
    }
}

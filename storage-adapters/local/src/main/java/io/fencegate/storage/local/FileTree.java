package io.fencegate.storage.local;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.fencegate.common.StateFolder;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.RefusedException;
import io.fencegate.storage.Failures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The user's files: maps a path to exactly one file below the root, through no link and under no other spelling. */
final class FileTree {
    private final Object shape = new Object();
    private final Path root;
    private final boolean foldsCase;
    private final boolean foldsUnicode;
    private final boolean writesUtf8;

    private FileTree(Path root, boolean foldsCase, boolean foldsUnicode, boolean writesUtf8) {
        this.root = root;
        this.foldsCase = foldsCase;
        this.foldsUnicode = foldsUnicode;
        this.writesUtf8 = writesUtf8;
    }

    /** Finds out how the file system treats names, by trying. */
    static FileTree at(Path root) throws IOException {
        Path state = root.resolve(FilePath.RESERVED);
        boolean writesUtf8 = "UTF-8".equals(System.getProperty("sun.jnu.encoding", "UTF-8"));
        return new FileTree(
                root,
                aliases(state, "probe-a", "probe-A"),
                writesUtf8 && aliases(state, "probe-\u00e9", "probe-e\u0301"),
                writesUtf8);
    }

    private static boolean aliases(Path folder, String name, String otherName) throws IOException {
        Path probe = Files.write(folder.resolve(name), new byte[0]);
        boolean same = Files.exists(folder.resolve(otherName));
        Files.delete(probe);
        return same;
    }

    boolean foldsNames() {
        return foldsCase || foldsUnicode;
    }

    Path locate(FilePath path) throws IOException {
        existing(path);
        return root.resolve(path.value());
    }

    /** The attributes of a regular file at the path. */
    Optional<BasicFileAttributes> stat(FilePath path) throws IOException {
        return entry(path).filter(BasicFileAttributes::isRegularFile);
    }

    private Optional<BasicFileAttributes> entry(FilePath path) throws IOException {
        List<BasicFileAttributes> existing = existing(path);
        return existing.size() == path.segments().size()
                ? Optional.of(existing.get(existing.size() - 1))
                : Optional.empty();
    }

    /** The attributes of the path's segments, as far as they exist. Refuses a path that this folder cannot hold. */
    private List<BasicFileAttributes> existing(FilePath path) throws IOException {
        Failures.requireShortSegments(path);
        StateFolder.requireOutside(path);
        if (!writesUtf8 && !US_ASCII.newEncoder().canEncode(path.value())) {
            throw BAD_PATH.because(
                    "The server's locale is not UTF-8, so it can store only ASCII names. Start it with LC_ALL=C.UTF-8.");
        }
        if (foldsUnicode && !Normalizer.isNormalized(path.value(), Normalizer.Form.NFC)) {
            throw BAD_PATH.because("This file system folds Unicode, so '%s' must be in composed form (NFC).", path);
        }
        List<BasicFileAttributes> existing = new ArrayList<>();
        Path folder = root;
        for (String segment : path.segments()) {
            BasicFileAttributes found = Disk.attributes(folder.resolve(segment)).orElse(null);
            if (found == null) {
                break;
            }
            if (!found.isDirectory() && !found.isRegularFile()) {
                throw BAD_PATH.because(
                        "In '%s', '%s' is a link or a special file. Fencegate follows no links.", path, segment);
            }
            if (foldsNames() && !hasExactly(folder, segment)) {
                throw BAD_PATH.because(
                        "This file system takes '%s' for a name that exists in another spelling. Use that spelling.",
                        segment);
            }
            existing.add(found);
            if (!found.isDirectory()) {
                break;
            }
            folder = folder.resolve(segment);
        }
        return existing;
    }

    private boolean hasExactly(Path folder, String name) throws IOException {
        try (Stream<Path> children = Files.list(folder)) {
            return children.map(child -> child.getFileName().toString())
                    .anyMatch(found ->
                            name.equals(foldsUnicode ? Normalizer.normalize(found, Normalizer.Form.NFC) : found));
        }
    }

    /** Fails with {@code path-conflict} if a file is above the path, or files are below it. */
    void requireRoom(FilePath path) throws IOException {
        List<BasicFileAttributes> existing = existing(path);
        if (existing.isEmpty()) {
            return;
        }
        BasicFileAttributes last = existing.get(existing.size() - 1);
        if (existing.size() < path.segments().size()) {
            if (!last.isDirectory()) {
                throw Failures.fileInTheWay(path, path.ancestors().get(existing.size() - 1));
            }
        } else if (last.isDirectory()) {
            try (Stream<Path> below = Files.walk(root.resolve(path.value()))) {
                if (below.anyMatch(entry -> !Files.isDirectory(entry, NOFOLLOW_LINKS))) {
                    throw Failures.folderInTheWay(path);
                }
            } catch (UncheckedIOException e) {
                throw e.getCause() == null ? new IOException(e) : e.getCause();
            }
        }
    }

    /** Renames the staged file onto the path. Creates the folders above it, and removes empty ones in its place. */
    Path install(Path staged, FilePath path) throws IOException {
        Path target = root.resolve(path.value());
        // Java has no rmdir: without this lock, a file that had just replaced an empty folder could be deleted as one.
        synchronized (shape) {
            requireRoom(path);
            if (Files.isDirectory(target, NOFOLLOW_LINKS)) {
                removeEmptyFolders(target);
            }
            Disk.createFolders(Disk.parent(target));
            return Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private static void removeEmptyFolders(Path folder) throws IOException {
        try (DirectoryStream<Path> children =
                Files.newDirectoryStream(folder, child -> Files.isDirectory(child, NOFOLLOW_LINKS))) {
            for (Path child : children) {
                removeEmptyFolders(child);
            }
        }
        Files.delete(folder);
    }

    /** Those of the file at the path or, if there is none, those that a direct create would give it. */
    Protections protections(FilePath path) throws IOException {
        if (stat(path).isPresent()) {
            return Protections.ofFile(root.resolve(path.value()));
        }
        int folders = Math.min(existing(path).size(), path.ancestors().size());
        return Protections.ofNewFile(
                folders == 0
                        ? root
                        : root.resolve(path.ancestors().get(folders - 1).value()));
    }

    /** The folder with this path, which is empty or has a final slash, if it is there and no link leads to it. */
    Optional<Path> folder(String path) throws IOException {
        try {
            return path.isEmpty()
                    ? Optional.of(root)
                    : entry(new FilePath(path.substring(0, path.length() - 1)))
                            .filter(BasicFileAttributes::isDirectory)
                            .map(found -> root.resolve(path));
        } catch (RefusedException unreachable) {
            return Optional.empty();
        }
    }
}

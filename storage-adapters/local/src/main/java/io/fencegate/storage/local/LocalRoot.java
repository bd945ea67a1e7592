package io.fencegate.storage.local;

import static io.fencegate.protocol.ProblemCode.STORAGE_FULL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.fencegate.common.SpareSpace;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Limits;
import io.fencegate.storage.StorageRoot;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The checks of {@link StorageRoot} on a local folder, which need not exist yet. */
final class LocalRoot {
    private final Path folder;
    private final StorageRoot root = new StorageRoot(this::children);

    LocalRoot(Path folder) throws IOException {
        this.folder = folder.toFile().getCanonicalFile().toPath();
    }

    Path folder() {
        return folder;
    }

    void requireUsable() {
        root.requireUsable(StorageRoot.Layout.FOLDER, folder.getNameCount());
    }

    void requireChangeable(FilePath path) {
        root.requireChangeable(path);
    }

    /** Gives the root's id. On a full disk, the spare space makes room for it. */
    String mark(SpareSpace spare) {
        Path marker = folder.resolve(FilePath.RESERVED).resolve(StorageRoot.MARKER);
        while (true) {
            try {
                if (!Files.exists(marker) || Files.size(marker) == 0) {
                    Disk.write(
                            marker,
                            new ByteArrayInputStream(StorageRoot.newMark().getBytes(UTF_8)));
                    Disk.sync(Disk.parent(marker));
                }
                requireUsable();
                return StorageRoot.idIn(StorageRoot.MARKER, Files.readString(marker));
            } catch (IOException e) {
                if (!Disk.failure(e).is(STORAGE_FULL) || !spare.giveUpSlice()) {
                    throw Disk.failure(e);
                }
            }
        }
    }

    private List<String> children(String relative) {
        Path parent = folder.resolve(relative).normalize();
        if (!Files.isDirectory(parent, NOFOLLOW_LINKS)) {
            return List.of();
        }
        try (Stream<Path> children = Files.list(parent)) {
            return children.limit(Limits.PAGE_SIZE)
                    .map(child -> child.getFileName() + (Files.isDirectory(child) ? "/" : ""))
                    .toList();
        } catch (AccessDeniedException anotherUsersState) {
            return List.of(StorageRoot.MARKER);
        } catch (IOException e) {
            throw Disk.failure(e);
        }
    }
}

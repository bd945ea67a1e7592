package io.fencegate.storage.local;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Body;
import io.fencegate.storage.S3Headers;
import io.fencegate.storage.UploadArea;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Uploads as folders that only the gateway's user can enter. An item is written under a draft's name, and then renamed. */
record LocalUploadArea(Path folder, Consumer<FilePath> requireChangeable) implements UploadArea {
    private static final String DRAFT = "draft.";

    @Override
    public void put(
            String upload,
            FilePath target,
            @Nullable FilePath source,
            Map<String, String> s3Headers,
            Body body,
            Supplier<String> name) {
        requireChangeable.accept(target);
        S3Headers.requireNone(s3Headers);
        Path draft = folder.resolve(upload).resolve(DRAFT + Secrets.random());
        try {
            try {
                Disk.createFolders(folder);
                Protections.closeToOthers(folder);
                Disk.createFolders(Disk.parent(draft));
                Disk.write(draft, body.open());
                Files.move(draft, draft.resolveSibling(name.get()), StandardCopyOption.ATOMIC_MOVE);
                Disk.sync(Disk.parent(draft));
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw Disk.failure(e);
        }
    }

    @Override
    public Optional<InputStream> open(String upload, String name) {
        try {
            return Optional.of(Files.newInputStream(folder.resolve(upload).resolve(name)));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (IOException e) {
            throw Disk.failure(e);
        }
    }

    @Override
    public List<Item> items(String upload, String prefix) {
        List<Item> items = new ArrayList<>();
        try {
            for (String name : names(folder.resolve(upload), prefix)) {
                Disk.attributes(folder.resolve(upload).resolve(name))
                        .ifPresent(file -> items.add(new Item(
                                name, file.size(), file.lastModifiedTime().toInstant())));
            }
        } catch (IOException e) {
            throw Disk.failure(e);
        }
        return items;
    }

    @Override
    public List<String> uploads(String prefix) {
        return names(folder, prefix);
    }

    private static List<String> names(Path parent, String prefix) {
        try (Stream<Path> children = Files.list(parent)) {
            return children.map(child -> child.getFileName().toString())
                    .filter(name -> name.startsWith(prefix))
                    .limit(MOST_LISTED)
                    .toList();
        } catch (NoSuchFileException absent) {
            return List.of();
        } catch (IOException e) {
            throw Disk.failure(e);
        }
    }

    @Override
    public void removeItem(String upload, String name) {
        try {
            Files.deleteIfExists(folder.resolve(upload).resolve(name));
        } catch (IOException e) {
            throw Disk.failure(e);
        }
    }

    @Override
    public void remove(String upload) {
        try {
            for (String name : names(folder.resolve(upload), "")) {
                Files.deleteIfExists(folder.resolve(upload).resolve(name));
            }
            Files.deleteIfExists(folder.resolve(upload));
        } catch (DirectoryNotEmptyException latePart) {
            // It is cleared with the abandoned uploads.
        } catch (IOException e) {
            throw Disk.failure(e);
        }
    }
}

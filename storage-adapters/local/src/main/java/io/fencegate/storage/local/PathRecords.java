package io.fencegate.storage.local;

import static io.fencegate.protocol.ProblemCode.DAMAGED;

import io.fencegate.common.StoredJson;
import io.fencegate.protocol.DamagedStateException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Body;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/** The records and staged files under {@code _fencegate/}. Callers hold the path's mutex to read or save a record. */
final class PathRecords {
    private static final System.Logger LOG = System.getLogger(PathRecords.class.getName());

    private final Path fences;
    private final Path staging;

    private PathRecords(Path state) {
        this.fences = state.resolve("fences");
        this.staging = state.resolve("staging");
    }

    /** Withdraws the writes that a killed process announced but did not rename, and removes their files. */
    static PathRecords recover(Path state) throws IOException {
        PathRecords records = new PathRecords(state);
        Disk.createFolders(records.fences);
        Disk.createFolders(records.staging);
        Protections.prepareStaging(records.staging);
        try (DirectoryStream<Path> leftovers = Files.newDirectoryStream(records.staging)) {
            for (Path leftover : leftovers) {
                try {
                    records.withdraw(leftover);
                } catch (DamagedStateException onePath) {
                    // The path's own requests report it. Its staged file stays, because a repaired record may name it.
                }
            }
        }
        return records;
    }

    private void withdraw(Path leftover) throws IOException {
        String[] hashAndId = leftover.getFileName().toString().split("\\.", 2);
        Optional<PathRecord> settled = hashAndId.length == 2 ? read(hashAndId[0]) : Optional.empty();
        if (settled.isPresent()) {
            new Staged(hashAndId[0], hashAndId[1]).takeOutOf(settled.get());
        }
        Files.delete(leftover);
    }

    /** The record, with its pending write settled. */
    Optional<PathRecord> read(FilePath path) throws IOException {
        return read(Secrets.sha256Hex(path.value()));
    }

    private Optional<PathRecord> read(String hash) throws IOException {
        Path file = recordFile(hash);
        if (Disk.attributes(file).isEmpty()) {
            return Optional.empty();
        }
        String what = "the fence record " + FilePath.RESERVED + "/fences/" + fences.relativize(file);
        PathRecord record = StoredJson.read(Files.readAllBytes(file), PathRecord.class, PathRecord.FORMAT, what);
        if (!Secrets.sha256Hex(record.path()).equals(hash)) {
            throw StoredJson.damaged(what, "it names another path");
        }
        PathRecord.Pending pending = record.pending();
        if (pending == null) {
            return Optional.of(record);
        }
        boolean renamed = Disk.attributes(
                        stagedFile(hash, pending.file().stamp().writeId()))
                .isEmpty();
        return Optional.of(renamed ? record.after(pending) : record.withoutPending());
    }

    void save(PathRecord record) throws IOException {
        Path file = recordFile(Secrets.sha256Hex(record.path()));
        Path draft = staging.resolve(Secrets.random());
        try {
            Disk.write(draft, new ByteArrayInputStream(Json.bytes(record)));
            Disk.createFolders(Disk.parent(file));
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            Files.deleteIfExists(draft);
            throw e;
        }
        Disk.sync(Disk.parent(file));
    }

    /** A damaged record is passed over. Its path's own requests report it. */
    void forEachOlderThan(Instant time, Consumer<PathRecord> action) throws IOException {
        for (int shard = 0; shard < 256; shard++) {
            try (DirectoryStream<Path> files =
                    Files.newDirectoryStream(fences.resolve("%02x".formatted(shard)), "?".repeat(64) + ".json")) {
                for (Path file : files) {
                    if (Disk.attributes(file)
                            .filter(found ->
                                    !found.lastModifiedTime().toInstant().isAfter(time))
                            .isPresent()) {
                        readUnlessDamaged(file.getFileName().toString().substring(0, 64))
                                .ifPresent(action);
                    }
                }
            } catch (NoSuchFileException unusedShard) {
                // No path has had a hash that starts so.
            }
        }
    }

    private Optional<PathRecord> readUnlessDamaged(String hash) throws IOException {
        try {
            return read(hash);
        } catch (DamagedStateException onePath) {
            return Optional.empty();
        }
    }

    boolean removeIfStill(PathRecord seen) throws IOException {
        String hash = Secrets.sha256Hex(seen.path());
        return read(hash).equals(Optional.of(seen)) && Files.deleteIfExists(recordFile(hash));
    }

    Staged stage(FilePath path, String writeId) {
        return new Staged(Secrets.sha256Hex(path.value()), writeId);
    }

    void requirePresent() {
        if (!Files.isDirectory(fences)) {
            throw DAMAGED.because("The storage folder has lost its %s folder.", FilePath.RESERVED);
        }
    }

    private Path recordFile(String hash) {
        return fences.resolve(hash.substring(0, 2)).resolve(hash + ".json");
    }

    private Path stagedFile(String hash, String writeId) {
        return staging.resolve(hash + "." + writeId);
    }

    /** The place where a write's bytes wait for their rename. */
    final class Staged implements AutoCloseable {
        private final String hash;
        private final String writeId;
        private final Path file;
        private boolean announced;

        private Staged(String hash, String writeId) {
            this.hash = hash;
            this.writeId = writeId;
            this.file = stagedFile(hash, writeId);
        }

        Path file() {
            return file;
        }

        /** Writes the file, which has its protections before it has any content. */
        void fill(Body body, Protections protections) throws IOException {
            try (FileChannel channel =
                    FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                protections.applyTo(file);
                Disk.append(channel, body.open());
                channel.force(true);
            }
        }

        /** Saves the record that has this write pending. From here on the file's absence says that it applied. */
        void announce(PathRecord record) throws IOException {
            Disk.sync(staging);
            announced = true;
            save(record);
        }

        /** After a commit that failed: puts the earlier record back, so that the file may go. If even that fails, it stays until the next start. */
        void withdraw(PathRecord earlier) {
            try {
                if (Files.exists(file)) {
                    takeOutOf(earlier);
                    announced = false;
                }
            } catch (IOException | ProblemException e) {
                LOG.log(System.Logger.Level.WARNING, "Left " + file + " for the next start to clear", e);
            }
        }

        /** Emptying the file first makes room for the record on a full disk. */
        private void takeOutOf(PathRecord settled) throws IOException {
            if (Files.readString(recordFile(hash)).contains(writeId)) {
                file.toFile().setWritable(true);
                Files.write(file, new byte[0]);
                save(settled);
            }
        }

        /** Discards the bytes, unless the record counts on their absence. */
        @Override
        public void close() {
            try {
                if (!announced) {
                    Files.deleteIfExists(file);
                }
            } catch (IOException e) {
                LOG.log(System.Logger.Level.WARNING, "Left " + file + " for the next start to clear", e);
            }
        }
    }
}

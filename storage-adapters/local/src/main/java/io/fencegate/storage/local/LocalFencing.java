package io.fencegate.storage.local;

import static io.fencegate.protocol.ProblemCode.STORAGE_FULL;

import io.fencegate.common.SpareSpace;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.Written;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The protocol of a local folder: raise, stage, commit. One process owns the folder, so a mutex per path makes the fence
 * check and the rename one step. The body is staged outside the mutex: a slow sender delays nobody.
 *
 * <p>The methods that stage take the mutex themselves. The caller of any other holds it.
 */
record LocalFencing(FileTree files, PathRecords records, PathMutexes mutexes, SpareSpace spare) {
    StagedChange<Written> stageWrite(FilePath path, Fence fence, NewVersion version, ChangeCondition condition) {
        FileInfo before = mutexes.with(path, () -> {
                    raised(path, fence);
                    if (!spare.refill()) {
                        throw STORAGE_FULL.because(
                                "The storage folder has no space left. Nothing was written. Delete files first.");
                    }
                    files.requireRoom(path);
                    return current(path);
                })
                .orElse(null);
        condition.check(before);
        Attributes attributes = version.attributesAfter(before == null ? null : before.attributes());
        Stamp stamp = version.stamp(Secrets.random(), before == null);
        PathRecords.Staged staged = records.stage(path, stamp.writeId());
        BasicFileAttributes file = fill(staged, path, version, before != null);
        var write = new PathRecord.Pending(
                PathRecord.Metadata.of(stamp, attributes, version.digests(), file), version.editKeys());
        return new StagedChange<>(
                () -> {
                    try (staged) {
                        return mutexes.with(path, () -> {
                            PathRecord record = unchanged(path, fence, before);
                            record.editKeys().requireNew(version, path);
                            return commit(
                                    path,
                                    record,
                                    write,
                                    record.log().beforeWrite(before, version.by(), stamp.writeId(), file.size()),
                                    staged);
                        });
                    }
                },
                staged::close);
    }

    /** For a file that must exist. */
    private Protections protectionsOf(FilePath file) {
        try {
            Protections protections = files.protections(file);
            if (files.stat(file).isEmpty()) {
                throw Failures.sourceChanged(file);
            }
            return protections;
        } catch (IOException e) {
            throw Disk.failure(e);
        }
    }

    /** Gives the file as it then is, or removes the staged file and fails. */
    private BasicFileAttributes fill(PathRecords.Staged staged, FilePath path, NewVersion version, boolean replaces) {
        try {
            FilePath like = version.protectedLike(
                    path,
                    replaces,
                    (one, other) -> protectionsOf(one)
                            .readers()
                            .areAmong(protectionsOf(other).readers()));
            Protections protections = like.equals(path) ? files.protections(path) : protectionsOf(like);
            staged.fill(version.body(), protections);
            // A body can stream for hours.
            if (version.isSlow() && !protections.equals(files.protections(like))) {
                throw Failures.attributesChanged(like);
            }
            return Files.readAttributes(staged.file(), BasicFileAttributes.class);
        } catch (IOException e) {
            staged.close();
            throw Disk.failure(e);
        } catch (RuntimeException | Error e) {
            staged.close();
            throw e;
        }
    }

    private Written commit(
            FilePath path, PathRecord record, PathRecord.Pending write, ChangeLog log, PathRecords.Staged staged)
            throws IOException {

        BasicFileAttributes file = Files.readAttributes(staged.file(), BasicFileAttributes.class);
        Path target;
        try {
            staged.announce(record.announcing(write, log));
            target = files.install(staged.file(), path);
        } catch (IOException | ProblemException e) {
            staged.withdraw(record);
            throw e;
        }
        Disk.syncCommit(target, path);
        // A file whose time was changed while it was staged is described without its stamp.
        FileInfo written = PathRecord.describe(file, write.file());
        return new Written(
                written.etag(), written.listedEtag(), write.file().stamp().created(), written.digests(), Map.of());
    }

    StagedChange<Boolean> stageDelete(FilePath path, Fence fence, Attribution by, ChangeCondition condition) {
        FileInfo before = mutexes.with(path, () -> {
                    raisedEvenIfFull(path, fence);
                    return current(path);
                })
                .orElse(null);
        condition.check(before);
        return new StagedChange<>(() -> mutexes.with(path, () -> commitDelete(path, fence, by, before)), () -> {});
    }

    private boolean commitDelete(FilePath path, Fence fence, Attribution by, @Nullable FileInfo before)
            throws IOException {
        PathRecord record = unchanged(path, fence, before);
        if (before != null) {
            Path target = files.locate(path);
            PathRecord announced = record.announcing(null, record.log().beforeDelete(before, by));
            saveEvenIfFull(announced);
            Files.delete(target);
            Disk.syncCommit(target, path);
            try {
                records.save(announced.afterDelete());
            } catch (IOException onlyTheHistory) {
                // The file's absence shows that the delete has applied, for as long as nobody puts it back.
            }
        }
        return before != null;
    }

    /** For reads and deletes, which must go on when the disk is full. */
    PathRecord raisedEvenIfFull(FilePath path, Fence fence) throws IOException {
        while (true) {
            try {
                return raised(path, fence);
            } catch (IOException e) {
                makeRoomAfter(e);
            }
        }
    }

    private void saveEvenIfFull(PathRecord record) throws IOException {
        while (true) {
            try {
                records.save(record);
                return;
            } catch (IOException e) {
                makeRoomAfter(e);
            }
        }
    }

    private void makeRoomAfter(IOException failure) throws IOException {
        if (!Disk.failure(failure).is(STORAGE_FULL) || !spare.giveUpSlice()) {
            throw failure;
        }
    }

    PathRecord raised(FilePath path, Fence fence) throws IOException {
        if (!fence.hasEnded()) {
            // A bad path gets no fence, but one that has gone bad since its change must still be settled.
            files.locate(path);
        }
        PathRecord record = records.read(path).orElse(null);
        if (record != null) {
            record.fence().admit(fence, path);
            if (record.fence().sameToken(fence)) {
                return record;
            }
        }
        PathRecord raised = record == null ? PathRecord.first(path, fence) : record.withFence(fence);
        records.save(raised);
        return raised;
    }

    /** The path's record, provided that the fence still stands and the file is still the one that was checked. */
    private PathRecord unchanged(FilePath path, Fence fence, @Nullable FileInfo before) throws IOException {
        PathRecord record = raised(path, fence);
        if (!Objects.equals(before, current(path).orElse(null))) {
            throw Failures.writeConflict(path);
        }
        return record;
    }

    Optional<FileInfo> current(FilePath path) throws IOException {
        PathRecord.Metadata metadata = records.read(path).map(PathRecord::file).orElse(null);
        return files.stat(path).map(attributes -> PathRecord.describe(attributes, metadata));
    }
}

package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.TemporaryException;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.CopySource;
import io.fencegate.storage.Digests;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.LastEdit;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.Span;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.Written;
import io.fencegate.storage.s3.Bucket.StoredObject;
import io.fencegate.storage.s3.FenceRecords.Swap;
import io.fencegate.storage.s3.FenceRecords.Version;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The S3 protocol: raise, stage, commit, settle.
 *
 * <p>A change is staged as something that works at most once: a multipart upload, or a request that expires. It is
 * committed by swapping it into the path's record, which fails if any other token or change got there first. Whoever
 * comes next settles the recorded change before doing anything else. So a stalled gateway wakes up holding either a
 * swap that will lose, or a change that is already spent.
 */
final class S3Fencing {

    private static final int FINISH_ATTEMPTS = 3;

    private final Bucket bucket;

    private final FenceRecordCache cache = new FenceRecordCache();
    private final ObjectCache objects = new ObjectCache();
    private final FenceRecords records;
    private final Settler settler;
    private final FenceRaiser raiser;
    private final UploadStager uploads;
    private final Supplier<String> ids;

    /** Whether the last path that this gateway wrote without knowing it was new. Jobs mostly create files, or mostly replace them. */
    private volatile boolean unknownPathsAreNew = true;

    S3Fencing(Bucket bucket, Supplier<String> ids) {
        this.bucket = bucket;
        this.ids = ids;

        this.records = new FenceRecords(bucket, ids);
        this.settler = new Settler(bucket);
        this.raiser = new FenceRaiser(bucket, records, cache, objects);
        this.uploads = new UploadStager(bucket, objects, ids);
    }

    /** Gives a version of the record that has this fence and no unsettled change. */
    Version raise(FilePath path, Fence fence) {
        return raiser.raise(path, fence);
    }

    Optional<Bucket.Download> raiseAndOpen(FilePath path, Fence fence) {
        return raiser.raiseAndOpen(path, fence);
    }

    Optional<LastEdit> lastEdit(FilePath path) {
        return Optional.ofNullable(cache.isShared(path) ? null : objects.get(path))
                .map(ObjectCache.Guess::edit);
    }

    Optional<Fence> fence(FilePath path) {
        return records.read(path).map(version -> version.record().fence());
    }

    /** An entry of any version of the record is true, so a remembered one will do. */
    FileInfo withDigests(FilePath path, FileInfo version) {
        Function<Version, Optional<Digests>> known =
                found -> Optional.ofNullable(found.record().digests()).flatMap(log -> log.of(version));
        return version.stamp() == null
                ? version
                : Optional.ofNullable(cache.get(path))
                        .flatMap(known)
                        .or(() -> records.read(path).flatMap(known))
                        .map(version::with)
                        .orElse(version);
    }

    /** The record and the object belong together if the record has stood still while the object was looked at. */
    ChangeLog log(FilePath path) {
        Optional<Version> before = records.read(path);
        StoredObject object = bucket.head(path.key()).object();
        Optional<Version> after = records.read(path);
        ChangeLog log = after.map(version -> version.record().log()).orElse(ChangeLog.EMPTY);
        return after.equals(before) ? log.upTo(object == null ? null : object.info()) : log.whileChanging();
    }

    /** A body that can be sent again needs no raise of its own: the swap that commits it is the raise. */
    StagedChange<Written> stageWrite(FilePath path, Fence fence, NewVersion version, ChangeCondition condition) {
        if (path.isMarker()) {
            return expiring(path, fence).stageMarker(version, null, ids.get(), condition);
        }
        Version cached = cache.get(path);
        boolean raised = cached != null && cached.record().fence().sameToken(fence);
        if (version.body() instanceof Body.Bytes && (raised || !cache.isShared(path))) {
            try {
                return stageUnconfirmed(
                        path, fence, raised ? cached : raiser.olderThan(fence, path), version, condition);

            } catch (RuntimeException e) {
                requireRefusal(e);
                // A refusal tells about the file as a read does, so it needs the raise. The guess may have been wrong,
                // too.
            }
        }
        return stage(path, raise(path, fence), version, null, condition);
    }

    /** Passes on the store's own failures and a stale token, which no second look changes. A condition may throw anything else. */
    private static void requireRefusal(RuntimeException thrown) {
        if (thrown instanceof ProblemException problem
                && (!(problem instanceof RefusedException) || problem.is(STALE_TOKEN))) {
            throw problem;
        }
    }

    private StagedChange<Written> stageUnconfirmed(
            FilePath path, Fence fence, @Nullable Version cached, NewVersion version, ChangeCondition condition) {
        if (cached != null) {
            return stageOnGuess(path, cached.withFence(fence), version, condition, objects.get(path));
        }
        boolean unknown = !cache.knows(path);
        if (unknown && unknownPathsAreNew) {
            try {
                condition.check(null);
                return stageOnGuess(
                        path,
                        Version.none(path, fence),
                        version,
                        current -> {
                            if (current != null) {
                                throw Failures.writeConflict(path);
                            }
                        },
                        ObjectCache.Guess.ABSENT);
            } catch (RuntimeException notNew) {
                requireRefusal(notNew);
            }
        }
        Version base = raiser.readAndSettle(path, fence);
        ObjectCache.Guess guess = objects.get(path);
        if (unknown) {
            unknownPathsAreNew = base.etag() == null && ObjectCache.Guess.ABSENT.equals(guess);
        }
        return stageOnGuess(path, base.withFence(fence), version, condition, guess);
    }

    StagedChange<Written> stageCopy(
            CopySource source,
            FilePath path,
            Fence fence,
            @Nullable String receipt,
            Attribution by,
            ChangeCondition condition) {
        StoredObject object = source.version() == null
                ? Optional.ofNullable(bucket.head(source.path().key()).object())
                        .orElseThrow(() -> Failures.notFound(source.path()))
                : new VersionHistory(bucket, source.path()).version(source.version());
        FileInfo info = withDigests(source.path(), object.info());
        if (!path.isMarker()) {
            return stage(path, raise(path, fence), NewVersion.copyOf(source, info, receipt, by), object, condition);
        }
        try (OpenFile file = new OpenFile(info, bytesOf(source.path(), info))) {
            return expiring(path, fence)
                    .stageMarker(NewVersion.copyOf(source, file, receipt, by), object, ids.get(), condition);
        }
    }

    private InputStream bytesOf(FilePath path, FileInfo version) {
        if (version.size() == 0) {
            return InputStream.nullInputStream();
        }
        Bucket.Download found = bucket.open(path.key(), Span.ALL).orElseThrow(() -> Failures.sourceChanged(path));
        if (!found.object().info().etag().equals(version.etag())) {
            found.close();
            throw Failures.sourceChanged(path);
        }
        return found.content();
    }

    /** The change of {@code base} must be settled already, and its fence raised. */
    private StagedChange<Written> stage(
            FilePath path, Version base, NewVersion version, @Nullable StoredObject source, ChangeCondition condition) {
        UploadStager.Staged staged =
                uploads.stage(path, version, source, onRecord(condition, path, base, version), null);
        return toCommit(path, base, version, staged, checkAgain -> {
            throw records.refusal(path, base);
        });
    }

    /**
     * Stages from a record that may be outdated. An absent object has no version that could show when it went, so the record
     * is read beside the look at it, for {@link #stageAgain}.
     */
    private StagedChange<Written> stageOnGuess(
            FilePath path,
            Version base,
            NewVersion version,
            ChangeCondition condition,
            ObjectCache.@Nullable Guess guess) {
        boolean expectsObject = guess != null && guess.present() != null;
        AtomicReference<@Nullable Version> atLook = new AtomicReference<>();
        AtomicReference<UploadStager.@Nullable Staged> staged = new AtomicReference<>();
        Runnable read = () -> Attempted.of(() -> records.read(path)).ifSucceeded(found -> found.ifPresent(atLook::set));
        ChangeCondition look = current -> {
            onRecord(condition, path, base, version).check(current);
            if (current == null && expectsObject) {
                read.run();
            }
        };
        Runnable stage = () -> staged.set(uploads.stage(path, version, null, look, guess));
        bucket.together(expectsObject ? List.of(stage) : List.of(stage, read));
        UploadStager.Staged upload = requireNonNull(staged.get());
        return toCommit(path, base, version, upload, checkAgain -> {
            try (StagedChange<Written> second =
                    stageAgain(path, base.record().fence(), version, condition, upload.replaced(), atLook.get())) {
                checkAgain.run();
                return second.commit();
            }
        });
    }

    /**
     * After a guess has lost its swap, raises and stages once more. It refuses if the write's own token has changed the file
     * since the write first looked at it. Its sender may have given up on it by then, and it would undo what they wrote next.
     */
    private StagedChange<Written> stageAgain(
            FilePath path,
            Fence fence,
            NewVersion version,
            ChangeCondition condition,
            @Nullable FileInfo looked,
            @Nullable Version atLook) {
        Version base = raise(path, fence);
        ChangeCondition notOvertaken = current -> {
            boolean unchanged = looked == null
                    ? current == null && atLook != null && Objects.equals(base.etag(), atLook.etag())
                    : current != null && current.etag().equals(looked.etag());
            if (base.hadChange() && !unchanged) {
                throw Failures.writeConflict(path);
            }
            condition.check(current);
        };
        return stage(path, base, version, null, notOvertaken);
    }

    /** The condition with what the record adds to it: the digests of the object, and the edit keys that have applied. */
    private static ChangeCondition onRecord(
            ChangeCondition condition, FilePath path, Version base, NewVersion version) {
        return current -> {
            condition.check(current == null ? null : base.record().describe(current));
            base.record().editKeys().requireNew(version, path);
        };
    }

    private StagedChange<Written> toCommit(
            FilePath path,
            Version base,
            NewVersion version,
            UploadStager.Staged staged,
            Function<Runnable, Written> ifLost) {

        Stamp stamp = staged.stamp();
        var write = new FenceRecord.Write(stamp.writeId(), staged.upload(), version.editKeys());
        ChangeLog log = base.record()
                .log()
                .beforeWrite(
                        staged.replaced(),
                        version.by(),
                        stamp.writeId(),
                        version.body().length());
        Optional<String> expectedEtag = Digests.etagOfParts(staged.upload().partEtags().stream()
                        .map(ObjectMetadata::listedEtag)
                        .toList())
                .map(s3Etag -> ObjectMetadata.etag(stamp, s3Etag));
        FenceRecord next =
                base.record().withWrite(write, log).describing(expectedEtag, version.digests(), staged.replaced());
        return new StagedChange<>(
                checkAgain -> {
                    String s3Etag = commitWrite(path, base, next, write).orElse(null);
                    if (s3Etag == null) {
                        return ifLost.apply(checkAgain);
                    }
                    Written written = ObjectMetadata.written(stamp, s3Etag, version.digests(), staged.replacement());
                    objects.wrote(
                            path,
                            staged.replacement(),
                            asEdit(version, staged, written, base.record().editKeys()));
                    return written;
                },
                () -> uploads.discard(path, staged.upload().id()));
    }

    private static @Nullable LastEdit asEdit(
            NewVersion version, UploadStager.Staged staged, Written written, EditKeys before) {
        if (version.by().type() != ChangeType.EDIT || !(version.body() instanceof Body.Bytes content)) {
            return null;
        }
        var info = new FileInfo(
                written.etag(),
                written.listedEtag(),
                content.length(),
                version.by().writer().at(),
                staged.replacement().attributes(),
                staged.stamp());
        return new LastEdit(info, content, before.plus(version.editKeys()));
    }

    /** Gives the new object's ETag, or nothing if the swap was lost. */
    private Optional<String> commitWrite(FilePath path, Version base, FenceRecord next, FenceRecord.Write write) {
        cache.forget(path);
        Swap swap;
        try {
            swap = records.swap(path, base, next);
        } catch (ProblemException notRecorded) {
            uploads.discard(path, write.upload().id());
            throw notRecorded;
        }
        if (swap == Swap.NotWon.LOST) {
            cache.setShared(path, true);
            if (base.etag() == null) {
                unknownPathsAreNew = false;
            }
            uploads.discard(path, write.upload().id());
            return Optional.empty();
        }
        return Optional.of(finishWrite(path, write, swap));
    }

    private String finishWrite(FilePath path, FenceRecord.Write write, Swap swap) {

        if (!(swap instanceof Swap.Won won)) {
            // An upload that may not be recorded must be neither completed nor aborted.
            return afterCommit(path, () -> settler.landed(path, write.writeId()))
                    .orElseThrow(() -> Failures.outcomeUnknown(path));
        }
        Settler.Ending ending = afterCommit(path, () -> settler.finish(path, write));
        if (ending instanceof Settler.Ending.Applied applied) {
            cache.remember(path, won.version().settled(true));
            return applied.s3Etag();
        }
        // A successor may have finished the upload and overwritten it, but not without changing the record.
        if (!afterCommit(path, () -> records.read(path)).equals(Optional.of(won.version()))) {
            throw Failures.outcomeUnknown(path);
        }
        throw requireNonNullElse(((Settler.Ending.Gone) ending).reason(), Failures.writeConflict(path));
    }

    /** Once a write may be recorded, a step that keeps failing leaves its outcome unknown. */
    private <T> T afterCommit(FilePath path, Supplier<T> step) {
        for (int attempt = 1; ; attempt++) {
            try {
                return step.get();
            } catch (ProblemException e) {
                if (!(e instanceof TemporaryException) || attempt == FINISH_ATTEMPTS) {
                    throw Failures.outcomeUnknown(path, e);
                }
                bucket.backOff(attempt);
            }
        }
    }

    StagedChange<Boolean> stageDelete(FilePath path, Fence fence, Attribution by, ChangeCondition condition) {
        return expiring(path, fence).stageDelete(by, condition);
    }

    StagedChange<Boolean> stageTags(FilePath path, Fence fence, Map<String, String> tags) {
        return expiring(path, fence).stageTags(tags);
    }

    private ExpiringChanges expiring(FilePath path, Fence fence) {
        return new ExpiringChanges(bucket, records, cache, objects, path, raise(path, fence));
    }
}

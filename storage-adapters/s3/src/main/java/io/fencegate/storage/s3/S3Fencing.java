package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.PATH_CONFLICT;
import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.TemporaryException;
import io.fencegate.protocol.ThrottledException;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.CopySource;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.Written;
import io.fencegate.storage.s3.Bucket.StoredObject;
import io.fencegate.storage.s3.FenceRecords.Swap;
import io.fencegate.storage.s3.FenceRecords.Version;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The S3 protocol: raise, stage, commit, settle.
 *
 * <p>A change is staged as something that works at most once: a multipart upload, or a DELETE that expires. It is
 * committed by swapping it into the path's record, which fails if any other token or change got there first. Whoever
 * comes next settles the recorded change before doing anything else. So a stalled gateway wakes up holding either a
 * swap that will lose, or a change that is already spent.
 */
final class S3Fencing {
    private static final Logger LOG = LoggerFactory.getLogger(S3Fencing.class);
    private static final int RAISE_ATTEMPTS = 16;
    private static final int FINISH_ATTEMPTS = 3;

    private final Bucket bucket;
    private final KeyRules keyRules;
    private final FenceRecordCache cache = new FenceRecordCache();
    private final Supplier<String> ids;
    private final FenceRecords records;
    private final Settler settler;

    S3Fencing(Bucket bucket, KeyRules keyRules, Supplier<String> ids) {
        this.bucket = bucket;
        this.keyRules = keyRules;

        this.ids = ids;
        this.records = new FenceRecords(bucket, ids);
        this.settler = new Settler(bucket);
    }

    /** Gives a version of the record that has this fence and no unsettled change. */
    Version raise(FilePath path, Fence fence) {
        Version known = cache.get(path);
        boolean guessing = known != null && known.record().fence().number() < fence.number();
        for (int attempt = 0; attempt < RAISE_ATTEMPTS; attempt++, guessing = false) {
            Version base = known != null && guessing ? known : readAndSettle(path, fence, known);
            if (base.etag() != null && base.record().fence().sameToken(fence)) {
                return cache.remember(path, base);
            }
            Swap swap = records.swap(path, base, base.record().withFence(fence));
            if (swap instanceof Swap.Won won) {
                return cache.remember(path, won.version());
            }
            if (swap == Swap.NotWon.UNKNOWN && attempt > 0) {
                throw UNAVAILABLE.because(
                        "The store did not confirm the fence of '%s'. Nothing was written. Try again.", path);
            }
        }
        throw Failures.contended(path);
    }

    private Version readAndSettle(FilePath path, Fence fence, @Nullable Version known) {
        Version seen = records.read(path).orElseGet(() -> new Version(FenceRecord.first(path, fence), null));
        seen.record().fence().admit(fence, path);
        return known != null && Objects.equals(known.etag(), seen.etag()) ? known : settler.settle(path, seen);
    }

    Optional<Fence> fence(FilePath path) {
        return records.read(path).map(version -> version.record().fence());
    }

    /** The record and the object belong together if the record has stood still while the object was looked at. */
    ChangeLog log(FilePath path) {
        Optional<Version> before = records.read(path);
        StoredObject object = bucket.head(path.value()).object();
        Optional<Version> after = records.read(path);
        ChangeLog log = after.map(version -> version.record().log()).orElse(ChangeLog.EMPTY);
        return after.equals(before) ? log.upTo(object == null ? null : object.info()) : log.whileChanging();
    }

    StagedChange<Written> stageWrite(FilePath path, Fence fence, NewVersion version, ChangeCondition condition) {
        Version cached = cache.get(path);
        if (cached != null && cached.record().fence().equals(fence) && version.body() instanceof Body.Bytes) {
            try {
                return stage(path, cached, version, null, condition).restingOnCache(true);
            } catch (RefusedException refused) {
                if (!refused.is(PRECONDITION_FAILED, WRITE_CONFLICT, PATH_CONFLICT)) {
                    throw refused;
                }
                // The cached record may be what was wrong. Look, and try again.
            }
        }
        return stage(path, raise(path, fence), version, null, condition);
    }

    StagedChange<Written> stageCopy(
            CopySource source,
            FilePath path,
            Fence fence,
            @Nullable String receipt,
            Attribution by,
            ChangeCondition condition) {
        StoredObject object = source.version() == null
                ? Optional.ofNullable(bucket.head(source.path().value()).object())
                        .orElseThrow(() -> Failures.notFound(source.path()))
                : new VersionHistory(bucket, source.path()).version(source.version());
        NewVersion version =
                NewVersion.copyOf(source, new OpenFile(object.info(), InputStream.nullInputStream()), receipt, by);
        return stage(path, raise(path, fence), version, object, condition);
    }

    private StagedChange<Written> stage(
            FilePath path, Version base, NewVersion version, @Nullable StoredObject source, ChangeCondition condition) {
        // No cache can stand in for this: new tags or a new ACL change neither the record nor the ETag.
        Bucket.Head head = bucket.head(path.value());
        StoredObject current = head.object();
        condition.check(current == null ? null : current.info());
        base.record().editKeys().requireNew(version.editKeys(), path);
        if (current == null) {
            keyRules.requireRoom(path, bucket);
        }
        Stamp stamp = version.stamp(ids.get(), current == null);
        Bucket.Upload upload = upload(path, version, source, stamp, head);
        var write = new FenceRecord.Write(stamp.writeId(), upload, version.editKeys());
        ChangeLog log = base.record()
                .log()
                .beforeWrite(
                        current == null ? null : current.info(),
                        version.by(),
                        stamp.writeId(),
                        version.body().length());
        return new StagedChange<>(
                () -> {
                    String s3Etag = commitWrite(path, base, write, log);
                    return new Written(
                            ObjectMetadata.etag(stamp, s3Etag), ObjectMetadata.listedEtag(s3Etag), stamp.created());
                },
                () -> discard(path, upload.id()));
    }

    /** AWS orders uploads by their start, so this must not run before the previous change is settled. */
    private Bucket.Upload upload(
            FilePath path, NewVersion version, @Nullable StoredObject source, Stamp stamp, Bucket.Head head) {
        Replacement replacement = Replacement.of(path, head, version, source, bucket);
        String uploadId = bucket.createUpload(path.value(), replacement, stamp);
        try {
            List<String> parts = fill(path, uploadId, version.body(), source);
            if (version.isSlow()) {
                requireStillValid(path, version, source, head, replacement);
            }
            return new Bucket.Upload(
                    uploadId,
                    parts,
                    head.object() == null ? null : head.object().s3Etag());
        } catch (RuntimeException e) {
            discard(path, uploadId);
            throw e;
        }
    }

    /** Bytes that are in the store already stay there. */
    private List<String> fill(FilePath path, String uploadId, Body body, @Nullable StoredObject source) {
        if (source != null && body instanceof Body.Copy copy) {
            return bucket.copyParts(
                            path.value(),
                            uploadId,
                            List.of(new Bucket.Source(
                                    copy.source().value(), copy.length(), source.s3Etag(), source.versionId())))
                    .orElseThrow(() -> Failures.sourceChanged(copy.source()));
        }
        if (body instanceof Body.Parts parts) {
            List<Bucket.Source> items = parts.items().stream()
                    .map(item ->
                            new Bucket.Source(S3UploadArea.key(parts.upload(), item.name()), item.size(), null, null))
                    .toList();
            return bucket.copyParts(path.value(), uploadId, items).orElseThrow(() -> Failures.partGone(path));
        }
        return bucket.uploadParts(path.value(), uploadId, body);
    }

    /** A body can stream for hours, so what was looked up before it is looked up again. */
    private void requireStillValid(
            FilePath path, NewVersion version, @Nullable StoredObject source, Bucket.Head before, Replacement staged) {
        if (before.object() == null) {
            keyRules.requireRoom(path, bucket);
            return;
        }
        Bucket.Head now = new Bucket.Head(bucket.head(path.value()).object(), before.storeTime());
        if (!Replacement.of(path, now, version, source, bucket).equals(staged)) {
            throw Failures.attributesChanged(path);
        }
    }

    private String commitWrite(FilePath path, Version base, FenceRecord.Write write, ChangeLog log) {
        cache.forget(path);
        Swap swap;
        try {
            swap = records.swap(path, base, base.record().withWrite(write, log));
            if (swap == Swap.NotWon.LOST) {
                throw refusal(path, base);
            }
        } catch (ProblemException notRecorded) {
            discard(path, write.upload().id());
            throw notRecorded;
        }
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
        Version base = raise(path, fence);
        Bucket.Head head = bucket.head(path.value());
        condition.check(head.object() == null ? null : head.object().info());
        return new StagedChange<>(() -> commitDelete(path, base, head, by), () -> {});
    }

    private boolean commitDelete(FilePath path, Version base, Bucket.Head head, Attribution by) {
        StoredObject current = head.object();
        if (current == null) {
            // There is no swap to lose, yet it may be a successor who removed the file.
            requireNoNewerFence(path, base);
            return false;
        }
        cache.forget(path);
        Instant deadline = head.storeTime().plus(Settler.DELETE_VALIDITY);
        ChangeLog log = base.record().log().beforeDelete(current.info(), by);
        if (!(records.swap(path, base, base.record().withDelete(deadline, log)) instanceof Swap.Won won)) {
            // Only this gateway could send the DELETE. It does not, so the refusal is certain.
            throw refusal(path, base);
        }
        try {
            Bucket.Deletion deletion = sendDelete(path, current, head.storeTime());
            if (deletion == Bucket.Deletion.CONDITION_FAILED) {
                throw refusal(path, base);
            }
            if (deletion == Bucket.Deletion.EXPIRED) {
                requireNoNewerFence(path, base);
                throw UNAVAILABLE.because(
                        "The delete of '%s' reached the store too late. Nothing was deleted. Try again.", path);
            }
            return true;
        } catch (CommitUnknownException mayStillArrive) {
            throw mayStillArrive;
        } catch (ProblemException spent) {
            withdrawDelete(path, won.version());
            throw spent;
        }
    }

    /** An answer that says "not done" spends that DELETE, so another may follow. At most one is ever under way. */
    private Bucket.Deletion sendDelete(FilePath path, StoredObject object, Instant signedAt) {
        for (int send = 1; ; send++) {
            try {
                return bucket.deleteOnce(path.value(), object.s3Etag(), signedAt, Settler.DELETE_VALIDITY);
            } catch (ThrottledException notDone) {
                if (send == Bucket.SENDS) {
                    throw notDone;
                }
                bucket.backOff(send);
            } catch (TemporaryException noAnswer) {
                throw Failures.outcomeUnknown(path, noAnswer);
            }
        }
    }

    /** Spares the next writer the wait for a deadline that no request can meet any more. */
    private void withdrawDelete(FilePath path, Version recorded) {
        try {
            records.swap(path, recorded, recorded.record().withoutDelete());
        } catch (ProblemException e) {
            LOG.warn("The next change to '{}' waits for the deadline of a refused delete: {}", path, e.getMessage());
        }
    }

    /** Why a change that surely did not apply was refused. */
    private ProblemException refusal(FilePath path, Version base) {
        requireNoNewerFence(path, base);
        return Failures.writeConflict(path);
    }

    private void requireNoNewerFence(FilePath path, Version base) {
        fence(path).ifPresent(standing -> standing.admit(base.record().fence(), path));
    }

    private void discard(FilePath path, String uploadId) {
        try {
            bucket.abort(path.value(), uploadId);
        } catch (ProblemException e) {
            LOG.warn("Left an abandoned upload of '{}' to the bucket's lifecycle rule: {}", path, e.getMessage());
        }
    }
}

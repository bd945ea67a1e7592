package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.TOO_LARGE;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.TemporaryException;
import io.fencegate.protocol.ThrottledException;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.Digests;
import io.fencegate.storage.Failures;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.S3Headers;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.Written;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The changes of {@link S3Fencing} that no multipart upload can make: a delete, new tags, and a folder's marker, whose key
 * MinIO refuses for an upload. Each swaps a deadline into the path's record, sends one request that expires by then, and marks
 * the deadline as spent.
 *
 * @param base its change must be settled already, and its fence raised
 */
record ExpiringChanges(
        Bucket bucket,
        FenceRecords records,
        FenceRecordCache cache,
        ObjectCache objects,
        FilePath path,
        FenceRecords.Version base) {
    private static final Logger LOG = LoggerFactory.getLogger(ExpiringChanges.class);

    StagedChange<Boolean> stageDelete(Attribution by, ChangeCondition condition) {
        Bucket.Head head = bucket.head(path.key());
        Bucket.StoredObject current = head.object();
        condition.check(current == null ? null : base.record().describe(current.info()));
        return new StagedChange<>(
                () -> {
                    if (current == null) {
                        // There is no swap to lose, yet it may be a successor who removed the file.
                        records.requireNoNewerFence(path, base);
                        return false;
                    }
                    objects.saw(path, null);
                    commit(
                            new Bucket.Expiring.Delete(current.s3Etag()),
                            head,
                            base.record(),
                            base.record().log().beforeDelete(current.info(), by));
                    return true;
                },
                () -> {});
    }

    StagedChange<Boolean> stageTags(Map<String, String> tags) {
        Bucket.Head head = bucket.head(path.key());
        FileInfo current = Optional.ofNullable(head.object())
                .orElseThrow(() -> Failures.notFound(path))
                .info();
        ObjectProtections.requireKeepsTags(bucket.profile(), path.key(), S3Headers.ofTags(tags));
        return new StagedChange<>(
                () -> {
                    commit(
                            new Bucket.Expiring.Tag(tags),
                            head,
                            base.record(),
                            base.record().log().upTo(current));
                    return true;
                },
                () -> {});
    }

    /** The source is the object that the version is a copy of, if it is one. */
    StagedChange<Written> stageMarker(
            NewVersion version, Bucket.@Nullable StoredObject source, String writeId, ChangeCondition condition) {
        byte[] bytes = version.body().readUpTo(Limits.SMALL_BODY_BYTES + 1);
        if (bytes.length > Limits.SMALL_BODY_BYTES) {
            throw TOO_LARGE.because(
                    "The marker of a folder may have at most %d bytes on S3 storage.", Limits.SMALL_BODY_BYTES);
        }
        Bucket.Head head = bucket.head(path.key());
        Bucket.StoredObject current = head.object();
        FileInfo replaced = current == null ? null : base.record().describe(current.info());
        condition.check(replaced);
        if (current == null && bucket.profile().has(Trait.FOLDERS)) {
            new RoomCheck(bucket, path.ancestors().get(path.ancestors().size() - 1)).requireNoFileAbove();
        }
        Stamp stamp = version.stamp(writeId, current == null);
        Replacement replacement = Replacement.of(path, head, version, source, bucket);
        var put = new Bucket.Expiring.Put(
                new Body.Bytes(bytes), replacement, stamp, current == null ? null : current.s3Etag());
        Digests digests = version.digests();
        FenceRecord record = base.record()
                .describing(
                        Optional.ofNullable(digests.md5()).map(md5 -> ObjectMetadata.etag(stamp, md5)),
                        digests,
                        replaced);
        ChangeLog log = record.log().beforeWrite(replaced, version.by(), writeId, bytes.length);
        return new StagedChange<>(
                () -> ObjectMetadata.written(stamp, commit(put, head, record, log), digests, replacement), () -> {});
    }

    /** Gives the ETag in the store's answer. The signature's time is that of the look at the object. */
    private String commit(Bucket.Expiring request, Bucket.Head look, FenceRecord record, ChangeLog log) {
        cache.forget(path);
        Instant deadline = look.storeTime().plus(Settler.VALIDITY);
        if (!(records.swap(path, base, record.withDeadline(deadline, log)) instanceof FenceRecords.Swap.Won won)) {
            // Only this gateway could send the request. It does not, so the refusal is certain.
            throw records.refusal(path, base);
        }
        Bucket.Outcome.Done done;
        try {
            done = requireDone(send(request, look.storeTime()));
        } catch (CommitUnknownException mayStillArrive) {
            throw mayStillArrive;
        } catch (ProblemException spent) {
            markSpent(won.version(), false);
            throw spent;
        }
        markSpent(won.version(), true);
        return done.s3Etag();
    }

    private Bucket.Outcome.Done requireDone(Bucket.Outcome outcome) {
        if (outcome instanceof Bucket.Outcome.Done done) {
            return done;
        }
        records.requireNoNewerFence(path, base);
        throw outcome == Bucket.Outcome.NotDone.CONDITION_FAILED
                ? Failures.writeConflict(path)
                : UNAVAILABLE.because(
                        "The change to '%s' reached the store too late. Nothing was written or deleted. Try again.",
                        path);
    }

    /** An answer that says "not done" spends that request, so another may follow. At most one is ever under way. */
    private Bucket.Outcome send(Bucket.Expiring request, Instant signedAt) {
        for (int send = 1; ; send++) {
            try {
                return bucket.sendOnce(path.key(), request, signedAt, Settler.VALIDITY);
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
    private void markSpent(FenceRecords.Version recorded, boolean applied) {
        try {
            records.swap(path, recorded, recorded.record().spent(applied));
        } catch (ProblemException e) {
            LOG.warn("The next change to '{}' waits for the deadline of a spent request: {}", path, e.getMessage());
        }
    }
}

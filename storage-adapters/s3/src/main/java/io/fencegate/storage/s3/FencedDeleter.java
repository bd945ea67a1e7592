package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.TemporaryException;
import io.fencegate.protocol.ThrottledException;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.Failures;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.s3.Bucket.StoredObject;
import io.fencegate.storage.s3.FenceRecords.Swap;
import io.fencegate.storage.s3.FenceRecords.Version;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The delete of {@link S3Fencing}: swaps a deadline into the path's record, sends a DELETE that expires by then, and marks that as spent. */
record FencedDeleter(Bucket bucket, FenceRecords records, FenceRecordCache cache, ObjectCache objects) {
    private static final Logger LOG = LoggerFactory.getLogger(FencedDeleter.class);

    /** The change of {@code base} must be settled already, and its fence raised. */
    StagedChange<Boolean> stage(FilePath path, Version base, Attribution by, ChangeCondition condition) {
        Bucket.Head head = bucket.head(path.value());
        condition.check(head.object() == null ? null : head.object().info());
        return new StagedChange<>(() -> commitDelete(path, base, head, by), () -> {});
    }

    private boolean commitDelete(FilePath path, Version base, Bucket.Head head, Attribution by) {
        StoredObject current = head.object();
        if (current == null) {
            // There is no swap to lose, yet it may be a successor who removed the file.
            records.requireNoNewerFence(path, base);
            return false;
        }
        cache.forget(path);
        objects.saw(path, null);
        Instant deadline = head.storeTime().plus(Settler.DELETE_VALIDITY);
        ChangeLog log = base.record().log().beforeDelete(current.info(), by);
        if (!(records.swap(path, base, base.record().withDelete(deadline, log)) instanceof Swap.Won won)) {
            // Only this gateway could send the DELETE. It does not, so the refusal is certain.
            throw records.refusal(path, base);
        }
        try {
            Bucket.Deletion deletion = sendDelete(path, current, head.storeTime());
            if (deletion == Bucket.Deletion.CONDITION_FAILED) {
                throw records.refusal(path, base);
            }
            if (deletion == Bucket.Deletion.EXPIRED) {
                records.requireNoNewerFence(path, base);
                throw UNAVAILABLE.because(
                        "The delete of '%s' reached the store too late. Nothing was deleted. Try again.", path);
            }
        } catch (CommitUnknownException mayStillArrive) {
            throw mayStillArrive;
        } catch (ProblemException spent) {
            markSpent(path, won.version(), false);
            throw spent;
        }
        markSpent(path, won.version(), true);
        return true;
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
    private void markSpent(FilePath path, Version recorded, boolean applied) {
        try {
            records.swap(path, recorded, recorded.record().withSpentDelete(applied));
        } catch (ProblemException e) {
            LOG.warn("The next change to '{}' waits for the deadline of a spent delete: {}", path, e.getMessage());
        }
    }
}

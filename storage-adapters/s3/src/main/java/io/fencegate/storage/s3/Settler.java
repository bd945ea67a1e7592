package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.TemporaryException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Brings a recorded change to its end, so that it can have no later effect. Anyone may, any number of times. */
record Settler(Bucket bucket) {
    /** How long the signature of a delete lasts. */
    static final Duration DELETE_VALIDITY = Duration.ofSeconds(5);

    /** The one timing assumption: the store does not sit on an accepted DELETE for longer than this. */
    static final Duration DELETE_GRACE = Duration.ofSeconds(5);

    private static final Duration POLL = Duration.ofMillis(250);
    private static final int POLLS = 60;

    /** How a recorded upload ended. */
    sealed interface Ending {
        record Applied(String s3Etag) implements Ending {}

        /** It never applied, or has been overwritten. There is a reason if the store failed to complete it. */
        record Gone(@Nullable ProblemException reason) implements Ending {}
    }

    /**
     * The verdict on a write holds only while the record is unchanged, which the caller's next swap confirms.
     *
     * @param earlier an object that the path had at any time. If the recorded write made it, that write is spent.
     */
    FenceRecords.Version settle(FilePath path, FenceRecords.Version seen, Bucket.@Nullable StoredObject earlier) {
        FenceRecord.Write write = seen.record().write();
        Instant deadline = seen.record().deleteDeadline();
        if (deadline != null) {
            return seen.settled(outwait(path, deadline));
        }
        return seen.settled(write != null
                && ((earlier != null && earlier.info().writtenBy(write.writeId()))
                        || landed(path, write.writeId()).isPresent()
                        || finish(path, write) instanceof Ending.Applied));
    }

    /** Completes the upload if it can be completed. One that cannot is aborted and confirmed gone, so it blocks nobody. */
    Ending finish(FilePath path, FenceRecord.Write write) {
        Bucket.Completion completion = bucket.complete(path.value(), write.upload());
        for (int send = 1; send < Bucket.SENDS && failure(completion) instanceof TemporaryException; send++) {
            bucket.backOff(send);
            completion = bucket.complete(path.value(), write.upload());
        }
        if (completion instanceof Bucket.Completion.Done done) {
            return new Ending.Applied(done.s3Etag());
        }
        if (completion != Bucket.Completion.NotDone.NO_SUCH_UPLOAD) {
            bucket.abort(path.value(), write.upload().id());
            if (bucket.uploadExists(path.value(), write.upload().id())) {
                throw UNAVAILABLE.because("The store is still working on an earlier write to '%s'. Try again.", path);
            }
        }
        return landed(path, write.writeId())
                .<Ending>map(Ending.Applied::new)
                .orElse(new Ending.Gone(failure(completion)));
    }

    private static @Nullable ProblemException failure(Bucket.Completion completion) {
        return completion instanceof Bucket.Completion.Failed failed ? failed.reason() : null;
    }

    /** The object's ETag, if that write made it. */
    Optional<String> landed(FilePath path, String writeId) {
        return Optional.ofNullable(bucket.head(path.value()).object())
                .filter(object -> object.info().writtenBy(writeId))
                .map(Bucket.StoredObject::s3Etag);
    }

    /** A delete is sent once. So it is spent when the object is gone, and dead when its signature has expired. Says whether the object is gone. */
    private boolean outwait(FilePath path, Instant deadline) {
        for (int poll = 0; poll < POLLS; poll++) {
            Bucket.Head head = bucket.head(path.value());
            if (head.object() == null || head.storeTime().isAfter(deadline.plus(DELETE_GRACE))) {
                return head.object() == null;
            }
            bucket.pause(POLL);
        }
        throw UNAVAILABLE.because(
                "An earlier delete of '%s' is valid until %s by the store's clock. Try again after that.",
                path, deadline);
    }
}

package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.TemporaryException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Brings a recorded change to its end, so that it can have no later effect. Anyone may, any number of times. */
record Settler(Bucket bucket) {
    /** How long the signature of an expiring request lasts. */
    static final Duration VALIDITY = Duration.ofSeconds(5);

    /** The one timing assumption: the store does not sit on an accepted expiring request for longer than this. */
    static final Duration GRACE = Duration.ofSeconds(5);

    /** How a recorded upload ended. */
    sealed interface Ending {
        record Applied(String s3Etag) implements Ending {}

        /** It never applied, or has been overwritten. There is a reason if the store failed to complete it. */
        record Gone(@Nullable ProblemException reason) implements Ending {}
    }

    /**
     * The verdict on a write holds only while the record is unchanged, which the caller's next swap confirms.
     *
     * @param earlier a look at the object at any time. If the recorded write made that object, the write is spent.
     * @return nothing if the recorded expiring request may still arrive
     */
    Optional<FenceRecords.Version> settle(FilePath path, FenceRecords.Version seen, Bucket.@Nullable Head earlier) {
        FenceRecord.Write write = seen.record().write();
        Instant deadline = seen.record().deadline();
        if (deadline != null && !deadline.equals(FenceRecord.SPENT)) {
            // An absent object proves nothing, because someone may have deleted it around the gateway.
            Bucket.Head head = earlier != null ? earlier : bucket.head(path.key());
            return head.storeTime().isAfter(deadline.plus(GRACE))
                    ? Optional.of(seen.settled(seen.record()
                            .log()
                            .isPendingResult(
                                    head.object() == null ? null : head.object().info())))
                    : Optional.empty();
        }
        Bucket.StoredObject object = earlier == null ? null : earlier.object();
        return Optional.of(seen.settled(write != null
                && ((object != null && object.info().writtenBy(write.writeId()))
                        || landed(path, write.writeId()).isPresent()
                        || finishForAnother(path, write) instanceof Ending.Applied)));
    }

    /** A new file may have lost its room since its gateway looked, if the store has restarted and so forgotten to list its upload. */
    private Ending finishForAnother(FilePath path, FenceRecord.Write write) {
        if (write.upload().condition() == null
                && bucket.profile().has(Trait.FOLDERS)
                && bucket.profile().has(Trait.SAFE_ABORTS)) {
            try {
                new RoomCheck(bucket, path).requireNoFileOrUpload();
            } catch (RefusedException noRoom) {
                bucket.abort(path.key(), write.upload().id());
            }
        }
        return finish(path, write);
    }

    /** Completes the upload, or sees it gone. Fails with {@code unavailable} while it can still land. */
    Ending finish(FilePath path, FenceRecord.Write write) {
        for (int send = 1; ; send++) {
            Bucket.Completion completion = bucket.complete(path.key(), write.upload());
            Optional<String> etag = proof(completion).or(() -> landed(path, write.writeId()));
            if (etag.isPresent()) {
                return new Ending.Applied(etag.get());
            }
            ProblemException failure = failure(completion);
            if (!(failure instanceof TemporaryException) || send == Bucket.SENDS) {
                requireGone(path, write.upload(), completion);
                return landed(path, write.writeId())
                        .<Ending>map(Ending.Applied::new)
                        .orElse(new Ending.Gone(failure));
            }
            bucket.backOff(send);
        }
    }

    private Optional<String> proof(Bucket.Completion completion) {
        return completion instanceof Bucket.Completion.Done done
                        && !done.s3Etag().isEmpty()
                        && bucket.profile().has(Trait.TRUE_COMPLETIONS)
                ? Optional.of(done.s3Etag())
                : Optional.empty();
    }

    /** For a completion whose write is not there. */
    private static @Nullable ProblemException failure(Bucket.Completion completion) {
        if (completion instanceof Bucket.Completion.Done) {
            return UNAVAILABLE.because("S3 answered a completion with 200, but the write is not there.");
        }
        return completion instanceof Bucket.Completion.Failed failed ? failed.reason() : null;
    }

    /**
     * An error may mean that another gateway's completion is running. Where an abort would not stop that one, but only
     * take its bytes away, the upload is left to a later try or to the operator.
     */
    private void requireGone(FilePath path, Bucket.Upload upload, Bucket.Completion last) {
        ProblemException failure = failure(last);
        if (last == Bucket.Completion.NotDone.REJECTED
                || (failure != null && bucket.profile().has(Trait.SAFE_ABORTS))) {
            bucket.abort(path.key(), upload.id());
        }
        if (bucket.uploadExists(path.key(), upload.id())) {
            throw UNAVAILABLE.because(
                    "The store is still working on a write to '%s'. Try again. If this lasts for more than 15 minutes, abort the upload %s with the store's own tools.%s",
                    path, upload.id(), failure == null ? "" : " " + failure.getMessage());
        }
    }

    /** The object's ETag, if that write made it. */
    Optional<String> landed(FilePath path, String writeId) {
        return Optional.ofNullable(bucket.head(path.key()).object())
                .filter(object -> object.info().writtenBy(writeId))
                .map(Bucket.StoredObject::s3Etag);
    }
}

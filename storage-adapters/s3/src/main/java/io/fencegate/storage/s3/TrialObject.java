package io.fencegate.storage.s3;

import static io.fencegate.storage.s3.Checks.expect;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.internal.Parallel;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Body;
import io.fencegate.storage.Stamp;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An object of Fencegate's own, on which the probe and the thorough check try the store. */
record TrialObject(Bucket bucket, String key) {
    static final String WRONG_ETAG = "\"0123456789abcdef0123456789abcdef\"";

    private static final int RACERS = 8;
    private static final int POLLS = 40;
    private static final Duration POLL = Duration.ofMillis(250);

    /** The text, or nothing if there is no object. */
    String text() {
        return bucket.get(key).map(Bucket.Document::text).orElse("");
    }

    String etag() {
        Optional<Bucket.Document> found = bucket.get(key);
        expect(found.isPresent(), "An object that had been written could not be read.");
        return found.orElseThrow().etag();
    }

    /** Creates or replaces it. */
    void write(String text) {
        expect(
                bucket.put(key, text, bucket.get(key).map(Bucket.Document::etag).orElse(null))
                        .isPresent(),
                "It refused a PUT whose condition held.");
        expect(text().equals(text), "A read after a PUT gave other bytes.");
    }

    /** An upload that only has to be completed. Its condition is the object as it is now. */
    Bucket.Upload stage(String writeId, String text) {
        return stage(writeId, text, Map.of());
    }

    Bucket.Upload stage(String writeId, String text, Map<String, String> protections) {
        String condition = bucket.get(key).map(Bucket.Document::etag).orElse(null);
        String id = bucket.createUpload(
                key, new Replacement(Attributes.NONE, protections), new Stamp(writeId, false, null, null));
        try {
            return new Bucket.Upload(id, bucket.uploadParts(key, id, new Body.Bytes(text.getBytes(UTF_8))), condition);
        } catch (ProblemException e) {
            Attempted.of(() -> abort(id));
            throw e;
        }
    }

    /** Completes the upload, which must apply. */
    void complete(Bucket.Upload upload, String writeId) {
        Bucket.Completion completion = bucket.complete(key, upload);
        if (completion instanceof Bucket.Completion.Failed failed) {
            throw failed.reason();
        }
        expect(completion instanceof Bucket.Completion.Done, "It refused a completion whose condition held.");
        expect(isWrittenBy(writeId), "After the completion, the object did not have the upload's metadata.");
    }

    boolean isWrittenBy(String writeId) {
        Bucket.StoredObject object = bucket.head(key).object();
        return object != null && object.info().writtenBy(writeId);
    }

    /** Aborts the upload, and says whether it leaves the listing. AWS may take a moment for that. */
    boolean abort(String uploadId) {
        bucket.abort(key, uploadId);

        for (int poll = 0; poll < POLLS; poll++) {
            if (!bucket.uploadExists(key, uploadId)) {
                return true;
            }
            bucket.pause(POLL);
        }
        return false;
    }

    /** Sends a DELETE that was signed this long ago, by the store's clock. */
    Bucket.Outcome delete(Duration age) {
        return bucket.sendOnce(
                key,
                new Bucket.Expiring.Delete(etag()),
                bucket.head(key).storeTime().minus(age),
                Settler.VALIDITY);
    }

    /** Sends PUTs with one condition at once, and expects exactly one to win. A store that is busy gets three tries. */
    void race(@Nullable String condition) {
        for (int attempt = 1; ; attempt++) {
            Queue<String> winners = new ConcurrentLinkedQueue<>();
            Queue<ProblemException> failures = new ConcurrentLinkedQueue<>();
            Parallel.forEach(
                    Stream.generate(Secrets::random).limit(RACERS).iterator(), RACERS, RuntimeException.class, text -> {
                        try {
                            bucket.put(key, text, condition).ifPresent(etag -> winners.add(text));
                        } catch (ProblemException e) {
                            failures.add(e);
                        }
                    });
            expect(winners.size() <= 1, winners.size() + " of " + RACERS + " were told that they had won.");
            if (!winners.isEmpty()) {
                expect(text().equals(winners.peek()), "The object did not hold the winner's bytes.");
                return;
            }
            expect(
                    attempt < 3,
                    "None of them won."
                            + (failures.isEmpty()
                                    ? ""
                                    : " " + failures.element().getMessage()));
        }
    }
}

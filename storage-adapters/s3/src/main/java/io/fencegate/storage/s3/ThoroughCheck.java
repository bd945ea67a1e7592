package io.fencegate.storage.s3;

import static io.fencegate.storage.s3.Checks.expect;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fencegate.internal.Parallel;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** What the protocol assumes of a store, tried at more length than a gateway's start can afford. */
record ThoroughCheck(Bucket bucket, String folder) {
    private static final int ROUNDS = 16;
    private static final int AT_ONCE = 4;

    /** Runs these checks and the {@link StalledGateway} in a scratch folder, and removes that. The store has passed the probe. */
    static void run(SdkBucket bucket, Checks checks) {
        String folder = BucketSetup.scratchFolder();
        SdkBucket scratch = bucket.below(folder);
        try {
            new ThoroughCheck(scratch, "assumptions/").assumptions(checks);
            for (StalledGateway.Change change : StalledGateway.Change.values()) {
                checks.require(
                        change.title + " that stalls at any of its requests does not land after a newer token",
                        new StalledGateway(scratch, change)::atEachRequest);
            }
        } finally {
            Attempted.of(() -> abortAll(scratch));
            BucketSetup.clear(bucket, folder);
        }
    }

    private static boolean abortAll(Bucket scratch) {
        scratch.openUploads().forEach(upload -> scratch.abort(upload.key(), upload.id()));
        return true;
    }

    private void assumptions(Checks checks) {
        checks.require("the store's clock runs", this::clockRuns);
        checks.require("reads and listings show each change at once", inRounds("read", this::readAfterWrite));
        checks.require(
                "of racing conditional PUTs, exactly one wins, in each of " + 2 * ROUNDS + " races",
                inRounds("race", object -> {
                    object.race(null);
                    object.race(object.etag());
                }));
        checks.require("an upload that begins after a write replaces it", inRounds("order", object -> {
            object.complete(object.stage("earlier", "earlier"), "earlier");
            object.complete(object.stage("later", "later"), "later");
        }));
        checks.require("an upload that two complete at once applies once", inRounds("twice", this::completedTwice));
        if (bucket.profile().has(Trait.SAFE_ABORTS)) {
            checks.require(
                    "an upload that has left the list after an abort does not land",
                    inRounds("abort", this::abortedMeanwhile));
        }
        checks.require(
                "a DELETE is carried out within " + Settler.GRACE.toSeconds() + " seconds, and before its answer",
                inRounds("delete", this::promptDelete));
    }

    private Runnable inRounds(String name, Consumer<TrialObject> round) {
        return () -> Parallel.forEach(
                IntStream.range(0, ROUNDS).iterator(),
                AT_ONCE,
                RuntimeException.class,
                number -> round.accept(new TrialObject(bucket, folder + name + "-" + number + ".txt")));
    }

    /** A clock that runs too fast would end the wait for a DELETE early. The header has whole seconds, and may be cached. */
    private void clockRuns() {
        long start = System.nanoTime();
        Instant first = bucket.head(folder + "clock").storeTime();
        bucket.pause(Duration.ofSeconds(3));
        long passed = Duration.between(first, bucket.head(folder + "clock").storeTime())
                .toSeconds();
        expect(
                passed >= 1 && passed <= NANOSECONDS.toSeconds(System.nanoTime() - start) + 2,
                "In three seconds, its Date header moved by " + passed + ".");
    }

    private void readAfterWrite(TrialObject object) {
        expect(bucket.head(object.key()).object() == null, "It showed an object that was never written.");
        for (String text : List.of("first", "the second")) {
            object.write(text);
            Bucket.StoredObject shown = bucket.head(object.key()).object();
            expect(shown != null && shown.info().size() == text.length(), "A HEAD after a PUT did not show it.");
            expect(bucket.firstKeys(object.key(), 1).keys().size() == 1, "A listing after a PUT did not show it.");
        }
    }

    private void completedTwice(TrialObject object) {
        Bucket.Upload upload = object.stage("twice", "uploaded");
        var write = new FenceRecord.Write("twice", upload, List.of());
        bucket.together(List.of(() -> bucket.complete(object.key(), upload), () -> {
            expect(
                    new Settler(bucket).finish(new FilePath(object.key()), write) instanceof Settler.Ending.Applied,
                    "It reported the upload as gone, although nobody had aborted it.");
            object.write("later");
        }));
        expect(object.text().equals("later"), "The upload replaced a later write.");
    }

    private void abortedMeanwhile(TrialObject object) {
        Bucket.Upload upload = object.stage("aborted", "uploaded");
        AtomicReference<String> afterAbort = new AtomicReference<>("");
        bucket.together(List.of(() -> bucket.complete(object.key(), upload), () -> {
            expect(object.abort(upload.id()), "The upload was still listed ten seconds after its abort.");
            afterAbort.set(object.text());
        }));
        expect(object.text().equals(afterAbort.get()), "The object changed after the upload had left the list.");
    }

    private void promptDelete(TrialObject object) {
        object.write("doomed");
        String etag = object.etag();
        Instant signedAt = bucket.head(object.key()).storeTime();
        ProblemException failure = Attempted.of(() ->
                        bucket.sendOnce(object.key(), new Bucket.Expiring.Delete(etag), signedAt, Settler.VALIDITY))
                .failure();
        expect(failure == null, failure == null ? "" : failure.getMessage());

        expect(object.text().isEmpty(), "The object was still there after the answer.");
    }
}

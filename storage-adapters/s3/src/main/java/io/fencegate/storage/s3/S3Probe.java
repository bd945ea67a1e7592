package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.internal.Threads;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Body;
import io.fencegate.storage.Stamp;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tries, on keys of its own, each behaviour that the protocol relies on. Several S3-compatible stores accept
 * conditions and then ignore them, which would turn every fence into a silent no-op.
 */
final class S3Probe {
    private static final Logger LOG = LoggerFactory.getLogger(S3Probe.class);
    private static final int RACERS = 8;
    private static final int RACES = 3;

    private final Bucket bucket;
    private final Consumer<String> passed;
    private final String key = FilePath.RESERVED + "/probes/" + Secrets.random();
    private final String nestedKey = key + "/nested";

    S3Probe(Bucket bucket, Consumer<String> passed) {
        this.bucket = bucket;
        this.passed = passed;
    }

    /** Fails with {@code store-refused} if a check does. Says whether a file hides the files below it. */
    boolean run() {
        return run((key, head) -> {});
    }

    /** The same, with one more check of the caller's on an object of the probe's. */
    boolean run(BiConsumer<String, Bucket.Head> more) {
        bucket.firstKeys(key, 1);
        passed.accept("the bucket can be listed");
        try {
            conditionalPuts();
            singleUseUploads();
            more.accept(key, bucket.head(key));
            boolean folders = hidesNestedKeys();
            expiringDeletes();
            return folders;
        } finally {
            remove(nestedKey);
            remove(key);
        }
    }

    private void conditionalPuts() {
        bucket.put(key, "first", null);
        check(
                bucket.put(key, "second", null).isEmpty() && holds("first"),
                "a PUT with If-None-Match fails if the object exists");
        check(
                bucket.put(key, "third", "\"0123456789abcdef0123456789abcdef\"").isEmpty() && holds("first"),
                "a PUT with a wrong If-Match fails");
        ExecutorService racers = Executors.newFixedThreadPool(RACERS, Threads.named("s3-probe"));
        try {
            check(
                    IntStream.range(0, RACES).allMatch(race -> winners(racers) <= 1),
                    "of racing conditional PUTs, at most one wins");
        } finally {
            racers.shutdownNow();
        }
        check(
                bucket.put(key, "fourth", etag()).isPresent() && holds("fourth"),
                "a PUT with the right If-Match succeeds");
    }

    private long winners(ExecutorService racers) {
        String etag = etag();
        List<CompletableFuture<Boolean>> race = Stream.generate(() -> CompletableFuture.supplyAsync(
                                () -> bucket.put(key, Secrets.random(), etag).isPresent(), racers)
                        .exceptionally(noAnswer -> false))
                .limit(RACERS)
                .toList();
        return race.stream().filter(CompletableFuture::join).count();
    }

    private void singleUseUploads() {
        Bucket.Upload misplaced = stage("misplaced", null);
        bucket.complete(key, misplaced);
        bucket.abort(key, misplaced.id());
        check(
                holds("fourth") && !bucket.uploadExists(key, misplaced.id()),
                "an upload whose condition fails is not applied");

        Bucket.Upload upload = stage("uploaded", etag());
        if (bucket.complete(key, upload) instanceof Bucket.Completion.Failed failed) {
            throw failed.reason();
        }
        Bucket.StoredObject object = bucket.head(key).object();
        check(
                holds("uploaded") && object != null && object.info().writtenBy("uploaded"),
                "an upload commits with its metadata");

        // The same bytes as before bring the same ETag back, so the replay's condition holds again.
        bucket.put(key, "fourth", etag());
        // Stores answer a replay with 200, 404, 409 or 412. Only what the object then holds counts.
        bucket.complete(key, upload);
        check(holds("fourth"), "a replayed CompleteMultipartUpload does not apply again");
    }

    private boolean hidesNestedKeys() {
        try {
            bucket.put(nestedKey, "nested", null);
        } catch (StoreRefusedException refused) {
            return true;
        }
        return bucket.firstKeys(key, 2).keys().size() < 2;
    }

    private void expiringDeletes() {
        Instant now = bucket.head(key).storeTime();
        try {
            bucket.deleteOnce(key, etag(), now.minus(Settler.DELETE_VALIDITY).minusSeconds(2), Settler.DELETE_VALIDITY);
        } catch (StoreRefusedException inOtherWords) {
            LOG.debug("The store refused an expired signature", inOtherWords);
        }
        check(holds("fourth"), "a DELETE with an expired signature fails");
        bucket.deleteOnce(key, etag(), bucket.head(key).storeTime(), Settler.DELETE_VALIDITY);
        check(bucket.get(key).isEmpty(), "a DELETE with a fresh signature succeeds");
    }

    private Bucket.Upload stage(String text, @Nullable String condition) {
        String id = bucket.createUpload(key, Replacement.NONE, new Stamp(text, false, null, null));
        return new Bucket.Upload(id, bucket.uploadParts(key, id, new Body.Bytes(text.getBytes(UTF_8))), condition);
    }

    private boolean holds(String text) {
        return bucket.get(key).filter(found -> found.text().equals(text)).isPresent();
    }

    private String etag() {
        return bucket.get(key)
                .orElseThrow(() -> unsafe("an object can be read after it is written"))
                .etag();
    }

    private void remove(String probeKey) {
        try {
            Bucket.Head head = bucket.head(probeKey);
            if (head.object() != null) {
                bucket.deleteOnce(probeKey, head.object().s3Etag(), head.storeTime(), Settler.DELETE_VALIDITY);
            }
        } catch (ProblemException e) {
            LOG.debug("Could not remove {}", probeKey, e);
        }
    }

    private void check(boolean holds, String behaviour) {
        if (!holds) {
            throw unsafe(behaviour);
        }
        passed.accept(behaviour);
    }

    private static ProblemException unsafe(String behaviour) {
        return STORE_REFUSED.because("the store cannot be fenced. It fails this check: %s.", behaviour);
    }
}

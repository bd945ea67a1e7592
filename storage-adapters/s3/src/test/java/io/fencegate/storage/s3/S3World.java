package io.fencegate.storage.s3;

import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.explore.Port.Effect;
import io.fencegate.storage.explore.Subject;
import io.fencegate.storage.s3.Bucket.Completion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An S3 server as an immutable value, with the behaviour of AWS, MinIO or Ceph.
 *
 * @param uploads the open ones, in the order of their start
 * @param running requests that the server has accepted and not finished
 */
public record S3World(
        Flavor flavor,
        long seconds,
        Map<String, Item> items,
        List<Staged> uploads,
        Map<String, String> completed,
        Set<Running> running,
        Map<String, String> deletedBy) {
    /** One tick falls between a signature's expiry and the end of its grace, and the next after both. */
    static final long TICK_SECONDS = 8;

    /** Ceph's answer to a completion that finds another one running, or its upload gone. */
    static final String SERVER_ERROR = "500";

    public enum Flavor {
        AWS(StoreIdentity.AWS.with(Trait.TRUE_COMPLETIONS).with(Trait.CONDITIONAL_COMPLETIONS)),
        MINIO(StoreIdentity.MINIO.with(Trait.TRUE_COMPLETIONS).with(Trait.CONDITIONAL_COMPLETIONS)),
        CEPH(StoreIdentity.CEPH);

        @SuppressWarnings("ImmutableEnumChecker") // its collections are unmodifiable
        final StoreProfile profile;

        Flavor(StoreProfile profile) {
            this.profile = profile;
        }
    }

    record Item(String text, String etag, Stamp stamp) {}

    /** On AWS, an upload is overtaken by one that started later and completed first. */
    record Staged(String id, String key, Stamp stamp, String text, boolean overtaken) {}

    sealed interface Running {}

    /** It has read the upload, which may have been aborted since. */
    record RunningComplete(Bucket.Upload upload, Staged read) implements Running {}

    /** A DELETE has no result. It counts as accepted at the last moment of its signature, which lets it run longest. */
    record RunningExpiring(String key, String etag, Item result, String operation, long acceptedAt)
            implements Running {}

    boolean aws() {
        return flavor == Flavor.AWS;
    }

    static S3World empty(Flavor flavor) {
        return new S3World(flavor, 0, Map.of(), List.of(), Map.of(), Set.of(), Map.of());
    }

    S3World withItem(String key, Item item, String operation) {
        Map<String, Item> changed = new HashMap<>(items);
        changed.compute(key, (same, old) -> item);
        Map<String, String> deleted = new HashMap<>(deletedBy);
        deleted.put(key, operation);
        return new S3World(
                flavor,
                seconds,
                Map.copyOf(changed),
                uploads,
                completed,
                running,
                item == null ? Map.copyOf(deleted) : deletedBy);
    }

    S3World withUploads(Stream<Staged> open) {
        return new S3World(flavor, seconds, items, open.toList(), completed, running, deletedBy);
    }

    S3World withRunning(Running request, boolean present) {
        Stream<Running> others = running.stream().filter(other -> !other.equals(request));
        Set<Running> changed = Stream.concat(others, present ? Stream.of(request) : Stream.empty())
                .collect(Collectors.toUnmodifiableSet());
        return new S3World(flavor, seconds, items, uploads, completed, changed, deletedBy);
    }

    Optional<Staged> upload(String id) {
        return uploads.stream().filter(upload -> upload.id().equals(id)).findFirst();
    }

    /** MinIO takes If-Match on a missing key for true. */
    boolean allows(String key, String condition) {
        Item item = items.get(key);
        return item == null
                ? condition == null || flavor == Flavor.MINIO
                : item.etag().equals(condition);
    }

    Effect<S3World> put(String key, String text, String condition) {
        Item item = new Item(text, Secrets.digest(text), null);
        return allows(key, condition)
                ? new Effect<>(withItem(key, item, ""), Optional.of(item.etag()))
                : new Effect<>(this, Optional.empty());
    }

    Effect<S3World> complete(String key, Bucket.Upload request) {
        Staged upload = upload(request.id()).orElse(null);
        if (flavor == Flavor.CEPH) {
            return completeOnCeph(key, request, upload);
        }
        if (aws() && upload == null) {

            String etag = completed.get(request.id());
            return new Effect<>(this, etag == null ? Completion.NotDone.NO_SUCH_UPLOAD : new Completion.Done(etag));
        }
        if (!allows(key, request.condition())) {
            return new Effect<>(this, Completion.NotDone.REJECTED);
        }
        if (upload == null) {
            return new Effect<>(this, Completion.NotDone.NO_SUCH_UPLOAD);
        }
        return apply(upload);
    }

    /** Ceph has no conditions here, and no ETag in its first answer. It takes an object with the same parts for the upload's own. */
    private Effect<S3World> completeOnCeph(String key, Bucket.Upload request, Staged upload) {
        if (upload != null && !isCompleting(upload.id())) {
            return new Effect<>(apply(upload).world(), new Completion.Done(""));
        }
        Item present = items.get(key);
        boolean sameParts =
                present != null && present.etag().equals(request.partEtags().get(0) + "-1");
        return new Effect<>(this, upload == null && sameParts ? new Completion.Done(present.etag()) : SERVER_ERROR);
    }

    /** The server has begun the completion, if it can, and will finish it later. */
    S3World startCompleting(Bucket.Upload request) {
        return upload(request.id())
                .filter(upload -> aws() || (flavor == Flavor.CEPH && !isCompleting(upload.id())))
                .map(upload -> withRunning(new RunningComplete(request, upload), true))
                .orElse(this);
    }

    private boolean isCompleting(String id) {
        return running.stream()
                .anyMatch(request -> request instanceof RunningComplete complete
                        && complete.upload().id().equals(id));
    }

    private Effect<S3World> apply(Staged upload) {
        String key = upload.key();
        Item item = new Item(upload.text(), Secrets.digest(upload.text()) + "-1", upload.stamp());
        List<Staged> open = uploads.stream()
                .filter(other -> !other.equals(upload))
                .map(other -> aws() && other.key().equals(key) && uploads.indexOf(other) < uploads.indexOf(upload)
                        ? new Staged(other.id(), other.key(), other.stamp(), other.text(), true)
                        : other)
                .toList();
        Map<String, String> done = new HashMap<>(completed);
        done.put(upload.id(), item.etag());
        S3World next =
                new S3World(flavor, seconds, items, open, aws() ? Map.copyOf(done) : completed, running, deletedBy);
        return new Effect<>(upload.overtaken() ? next : next.withItem(key, item, ""), new Completion.Done(item.etag()));
    }

    /** An abort returns although a running completion will still apply. Only on AWS does the upload stay listed. */
    S3World abort(String id) {
        return aws() && isCompleting(id)
                ? this
                : withUploads(uploads.stream().filter(upload -> !upload.id().equals(id)));
    }

    /** MinIO and Ceph ignore If-Match on a DELETE. A PUT's condition is ignored too, because the protocol must not need it. */
    Effect<S3World> carryOut(RunningExpiring request) {
        String key = request.key();
        String operation = request.operation();
        if (request.result() != null) {
            return new Effect<>(
                    withItem(key, request.result(), ""),
                    new Bucket.Outcome.Done(request.result().etag()));
        }
        if (aws() && request.etag() != null && !allows(key, request.etag())) {
            return new Effect<>(this, Bucket.Outcome.NotDone.CONDITION_FAILED);
        }

        // A DELETE that finds the file removed around the gateway has still been carried out.
        boolean carriedOut = items.containsKey(key) || Subject.OUTSIDER.equals(deletedBy.get(key));
        return new Effect<>(carriedOut ? withItem(key, null, operation) : this, new Bucket.Outcome.Done(""));
    }

    S3World finish(Running request) {
        S3World rest = withRunning(request, false);
        if (request instanceof RunningExpiring expiring) {
            return rest.carryOut(expiring).world();
        }
        RunningComplete complete = (RunningComplete) request;
        return (aws() ? rest.complete(complete.read().key(), complete.upload()) : rest.apply(complete.read())).world();
    }

    S3World withCompletionsFinished() {
        return running.stream()
                .filter(RunningComplete.class::isInstance)
                .reduce(this, S3World::finish, (first, second) -> second);
    }

    /** The protocol's one timing assumption: an accepted expiring request is done within five seconds. */
    S3World tick() {
        S3World next = new S3World(flavor, seconds + TICK_SECONDS, items, uploads, completed, running, deletedBy);
        for (Running request : running) {
            if (request instanceof RunningExpiring expiring && next.seconds > expiring.acceptedAt() + 5) {
                next = next.finish(request);
            }
        }
        return next;
    }
}

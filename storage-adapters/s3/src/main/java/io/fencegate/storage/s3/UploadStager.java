package io.fencegate.storage.s3;

import static java.util.Objects.requireNonNull;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Failures;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.s3.Bucket.StoredObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The staging of a write for {@link S3Fencing}: puts the bytes into an incomplete multipart upload, with the attributes
 * and protections that the new object is to have.
 */
record UploadStager(Bucket bucket, ObjectCache objects, Supplier<String> ids) {
    private static final Logger LOG = LoggerFactory.getLogger(UploadStager.class);

    /** All that the request which creates an upload fixes. */
    private record Plan(Replacement replacement, boolean creates) {}

    /** An upload that has no parts yet. */
    private record Created(String uploadId, Stamp stamp) {}

    /** An upload that only has to be completed, and the version that it would replace. */
    record Staged(
            Bucket.Upload upload,
            Stamp stamp,
            Replacement replacement,
            @Nullable FileInfo replaced) {}

    /**
     * AWS orders uploads by their start, so this must not run before the previous change is settled.
     *
     * @param source the object that the version is a copy of, if it is one
     * @param guess lets the upload be created while the object is looked at. It gets no byte unless the guess was right.
     */
    Staged stage(
            FilePath path,
            NewVersion version,
            @Nullable StoredObject source,
            ChangeCondition condition,
            ObjectCache.@Nullable Guess guess) {
        Plan guessed = guess == null
                ? null
                : Replacement.guess(guess.present(), path, version)
                        .map(replacement -> new Plan(replacement, guess.present() == null))
                        .orElse(null);
        AtomicReference<@Nullable Look> looked = new AtomicReference<>();
        AtomicReference<@Nullable Attempted<Created>> early = new AtomicReference<>();
        Runnable look = () -> looked.set(look(path, version, source, condition));
        Runnable discardEarly = () -> Optional.ofNullable(early.get())
                .ifPresent(upload -> upload.ifSucceeded(unwanted -> discard(path, unwanted.uploadId())));
        try {
            bucket.together(
                    guessed == null
                            ? List.of(look)
                            : List.of(look, () -> early.set(Attempted.of(() -> create(path, version, guessed)))));
        } catch (RuntimeException e) {
            discardEarly.run();
            throw e;
        }
        Look found = requireNonNull(looked.get());
        if (found.plan().equals(guessed)) {
            return fill(
                    path, version, source, found, requireNonNull(early.get()).orElseThrow());
        }
        discardEarly.run();
        return fill(path, version, source, found, create(path, version, found.plan()));
    }

    private record Look(Bucket.Head head, Plan plan) {}

    /** No cache can stand in for this: new tags or a new ACL change neither the record nor the ETag. */
    private Look look(FilePath path, NewVersion version, @Nullable StoredObject source, ChangeCondition condition) {
        Bucket.Head head = bucket.head(path.key());
        StoredObject current = head.object();
        objects.saw(path, current);
        condition.check(current == null ? null : current.info());
        if (needsRoom(current) && version.isSlow()) {
            new RoomCheck(bucket, path).requireNoFile();
        }
        return new Look(head, new Plan(Replacement.of(path, head, version, source, bucket), current == null));
    }

    private boolean needsRoom(@Nullable StoredObject current) {
        return current == null && bucket.profile().has(Trait.FOLDERS);
    }

    private Created create(FilePath path, NewVersion version, Plan plan) {
        Stamp stamp = version.stamp(ids.get(), plan.creates());
        return new Created(bucket.createUpload(path.key(), plan.replacement(), stamp), stamp);
    }

    private Staged fill(FilePath path, NewVersion version, @Nullable StoredObject source, Look look, Created created) {
        StoredObject current = look.head().object();
        List<String> parts = new ArrayList<>();
        Runnable send = () -> parts.addAll(sendParts(path, created.uploadId(), version.body(), source));
        List<Runnable> steps = new ArrayList<>();
        if (needsRoom(current)) {
            steps.add(new RoomCheck(bucket, path)::requireNoFileOrUpload);
        }
        try {
            if (version.isSlow()) {
                // A body can stream for hours, so what was looked up before it is looked up again.
                send.run();
                if (current != null || !bucket.profile().has(Trait.CONDITIONAL_COMPLETIONS)) {
                    steps.add(() -> requireSamePlan(path, version, source, look));
                }
            } else {
                steps.add(0, send);
            }
            bucket.together(steps);

        } catch (RuntimeException e) {
            discard(path, created.uploadId());
            throw e;
        }
        return new Staged(
                new Bucket.Upload(created.uploadId(), List.copyOf(parts), current == null ? null : current.s3Etag()),
                created.stamp(),
                look.plan().replacement(),
                current == null ? null : current.info());
    }

    /** Bytes that are in the store already stay there. */
    private List<String> sendParts(FilePath path, String uploadId, Body body, @Nullable StoredObject source) {
        if (source != null && body instanceof Body.Copy copy) {
            return copy(path, uploadId, copy, source);
        }

        if (body instanceof Body.Parts parts) {
            List<Bucket.Source> items = parts.items().stream()
                    .map(item ->
                            new Bucket.Source(S3UploadArea.key(parts.upload(), item.name()), item.size(), null, null))
                    .toList();
            return bucket.copyParts(path.key(), uploadId, items).orElseThrow(() -> Failures.partGone(path));
        }
        return bucket.uploadParts(path.key(), uploadId, body);
    }

    /** A store that ignores the condition on a source may have copied from a later version, so that is looked for afterwards. */
    private List<String> copy(FilePath path, String uploadId, Body.Copy copy, StoredObject source) {
        var whole = new Bucket.Source(copy.source().key(), copy.length(), source.s3Etag(), source.versionId());
        Attempted<Optional<List<String>>> parts =
                Attempted.of(() -> bucket.copyParts(path.key(), uploadId, List.of(whole)));
        if (source.versionId() == null
                && !bucket.profile().has(Trait.CONDITIONAL_COPIES)
                && !isVersion(bucket.head(whole.key()).object(), source)) {
            throw Failures.sourceChanged(copy.source());
        }
        return parts.orElseThrow().orElseThrow(() -> Failures.sourceChanged(copy.source()));
    }

    private static boolean isVersion(@Nullable StoredObject found, @Nullable StoredObject expected) {
        return Objects.equals(
                found == null ? null : found.info().etag(),
                expected == null ? null : expected.info().etag());
    }

    private void requireSamePlan(FilePath path, NewVersion version, @Nullable StoredObject source, Look before) {
        Bucket.Head now =
                new Bucket.Head(bucket.head(path.key()).object(), before.head().storeTime());
        if (!isVersion(now.object(), before.head().object())) {
            throw Failures.writeConflict(path);
        }
        if (!Replacement.of(path, now, version, source, bucket)
                .isLike(before.plan().replacement())) {

            throw Failures.attributesChanged(path);
        }
    }

    void discard(FilePath path, String uploadId) {
        try {
            bucket.abort(path.key(), uploadId);
        } catch (ProblemException e) {
            LOG.warn("Left an abandoned upload of '{}' to the bucket's lifecycle rule: {}", path, e.getMessage());
        }
    }
}

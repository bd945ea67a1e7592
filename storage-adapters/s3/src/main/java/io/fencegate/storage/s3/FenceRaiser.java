package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import io.fencegate.storage.Span;
import io.fencegate.storage.s3.FenceRecords.Swap;
import io.fencegate.storage.s3.FenceRecords.Version;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The first step of {@link S3Fencing}: settles the recorded change, and swaps a token's fence into the record. */
record FenceRaiser(Bucket bucket, FenceRecords records, FenceRecordCache cache, ObjectCache objects) {
    private static final int ATTEMPTS = 16;
    private static final Duration POLL = Duration.ofMillis(100);
    private static final int POLLS = 150;

    /** Gives a version of the record that has this fence and no unsettled change. */
    Version raise(FilePath path, Fence fence) {
        return raise(path, fence, Supplier::get);
    }

    /**
     * Sends the GET beside the swap. If that wins, the record has stood still since its change was settled, so no older
     * token has changed the object in between.
     */
    Optional<Bucket.Download> raiseAndOpen(FilePath path, Fence fence) {
        Supplier<Optional<Bucket.Download>> open = () -> bucket.open(path.key(), Span.ALL);
        AtomicReference<@Nullable Attempted<Optional<Bucket.Download>>> early = new AtomicReference<>();
        raise(path, fence, send -> {
            AtomicReference<@Nullable Swap> swap = new AtomicReference<>();
            try {
                bucket.together(List.of(() -> swap.set(send.get()), () -> early.set(Attempted.of(open))));
                return requireNonNull(swap.get());
            } finally {
                if (!(swap.get() instanceof Swap.Won)) {
                    // At once, because on MinIO an open GET blocks the completion that settling may need.
                    Optional.ofNullable(early.getAndSet(null))
                            .ifPresent(
                                    outdated -> outdated.ifSucceeded(found -> found.ifPresent(Bucket.Download::close)));
                }
            }
        });
        Attempted<Optional<Bucket.Download>> confirmed = early.get();
        Optional<Bucket.Download> download = confirmed == null ? open.get() : confirmed.orElseThrow();
        objects.saw(path, download.map(Bucket.Download::object).orElse(null));
        return download;
    }

    private Version raise(FilePath path, Fence fence, Function<Supplier<Swap>, Swap> sender) {
        Version known = olderThan(fence, path);
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Version base = known != null && attempt == 0 ? known : readAndSettle(path, fence);
            if (base.etag() != null && base.record().fence().sameToken(fence)) {
                return cache.remember(path, base);
            }
            Swap swap =
                    sender.apply(() -> records.swap(path, base, base.record().withFence(fence)));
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

    /** The cached record, if it has a lower fence and is likely to be still in the store. */
    @Nullable
    Version olderThan(Fence fence, FilePath path) {
        Version known = cache.get(path);
        return known != null && known.record().fence().number() < fence.number() && !cache.isShared(path)
                ? known
                : null;
    }

    /** The record as it stands, which must admit the fence. Its change can have no further effect. */
    Version readAndSettle(FilePath path, Fence fence) {
        // The record is read again each time, because the sender of a DELETE marks it as spent once it is answered.
        for (int poll = 0; poll < POLLS; poll++) {
            Optional<Version> settled = tryToSettle(path, fence);
            if (settled.isPresent()) {
                return settled.get();
            }
            bucket.pause(POLL);
        }
        throw UNAVAILABLE.because("An earlier delete of '%s' may still arrive, by the store's clock. Try again.", path);
    }

    private Optional<Version> tryToSettle(FilePath path, Fence fence) {
        Version known = cache.get(path);
        AtomicReference<@Nullable Version> stored = new AtomicReference<>();
        AtomicReference<Bucket.@Nullable Head> looked = new AtomicReference<>();
        Runnable read = () -> stored.set(records.read(path).orElse(null));
        if (known == null || cache.isShared(path)) {
            // Someone else's write is likely to be recorded, and the object shows whether that has applied.
            Runnable look = () -> Attempted.of(() -> bucket.head(path.key())).ifSucceeded(head -> {
                looked.set(head);
                objects.saw(path, head.object());
            });
            bucket.together(List.of(look, read));
        } else {
            read.run();
        }
        Version seen = requireNonNullElse(stored.get(), Version.none(path, fence));
        seen.record().fence().admit(fence, path);
        boolean asKnown = known != null && Objects.equals(known.etag(), seen.etag());
        if (known != null) {
            cache.setShared(path, !asKnown);
        }
        return known != null && asKnown ? Optional.of(known) : new Settler(bucket).settle(path, seen, looked.get());
    }
}

package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;

import io.fencegate.common.StoredJson;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.ThrottledException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads and swaps {@link FenceRecord}s. A record changes only by conditional PUT, and is never deleted. */
record FenceRecords(Bucket bucket, Supplier<String> nonces) {
    private static final Logger LOG = LoggerFactory.getLogger(FenceRecords.class);

    static final String FOLDER = FilePath.RESERVED + "/fences/";

    /**
     * A record, and the ETag that the next swap must name. The ETag is null for a record that is not yet stored.
     *
     * @param hadChange whether the stored record {@linkplain FenceRecord#hasChange has a change}, which this one may show as settled
     */
    record Version(FenceRecord record, @Nullable String etag, boolean hadChange) {
        Version(FenceRecord record, @Nullable String etag) {
            this(record, etag, record.hasChange());
        }

        static Version none(FilePath path, Fence fence) {
            return new Version(FenceRecord.first(path, fence), null);
        }

        Version withFence(Fence fence) {
            return new Version(record.withFence(fence), etag, hadChange);
        }

        Version settled(boolean applied) {
            return new Version(record.settled(applied), etag, hadChange);
        }
    }

    sealed interface Swap {
        record Won(Version version) implements Swap {}

        enum NotWon implements Swap {
            /** The new record was never stored and never will be. */
            LOST,
            /** It may have been stored and replaced since, or may yet be stored. */
            UNKNOWN
        }
    }

    /** Flat, because MinIO hides keys below other keys. */
    static String key(FilePath path) {
        return FOLDER + Secrets.sha256Hex(path.value()) + ".json";
    }

    Optional<Version> read(FilePath path) {
        String key = key(path);
        String what = "the fence record of '" + path + "' in " + key;
        return get(key, what)
                .map(document -> new Version(
                        StoredJson.read(document.text(), FenceRecord.class, FenceRecord.FORMAT, what),
                        document.etag()));
    }

    private Optional<Bucket.Document> get(String key, String what) {
        try {
            return bucket.get(key);
        } catch (StoreRefusedException e) {
            throw STORE_REFUSED
                    .because("Cannot read %s. %s", what, e.getMessage())
                    .causedBy(e);
        }
    }

    /**
     * Replaces exactly the version {@code base}. What cannot be found out is {@code UNKNOWN}. If this throws, the store
     * has turned every send away, so the new record was never stored.
     */
    Swap swap(FilePath path, Version base, FenceRecord next) {
        FenceRecord record = next.withNonce(nonces.get());
        String text = Json.text(record);
        boolean unanswered = false;
        for (int send = 1; ; send++) {
            ProblemException turnedAway = null;
            try {
                Optional<String> etag = bucket.put(key(path), text, base.etag());
                if (etag.isPresent()) {
                    return new Swap.Won(new Version(record, etag.get()));
                }
                if (!unanswered) {
                    return Swap.NotWon.LOST;
                }
                // This send may have failed against an earlier one. An unchanged record proves nothing.
                Version found = read(path).orElse(base);
                if (found.record().nonce().equals(record.nonce())) {
                    return new Swap.Won(found);
                }
                if (!Objects.equals(found.etag(), base.etag())) {
                    // Fences never fall, so a lower one has not replaced this record.
                    return found.record().fence().number() < record.fence().number()
                            ? Swap.NotWon.LOST
                            : Swap.NotWon.UNKNOWN;
                }
            } catch (ThrottledException | StoreRefusedException notDone) {
                turnedAway = notDone;
            } catch (ProblemException noAnswer) {
                LOG.warn("No answer to a swap of the fence record of '{}': {}", path, noAnswer.getMessage());
                unanswered = true;
            }
            if (send == Bucket.SENDS || turnedAway instanceof StoreRefusedException) {
                if (turnedAway == null || unanswered) {
                    return Swap.NotWon.UNKNOWN;
                }
                throw turnedAway;
            }
            bucket.backOff(send);
        }
    }

    /** Why a change that surely did not apply was refused. */
    ProblemException refusal(FilePath path, Version base) {
        requireNoNewerFence(path, base);
        return Failures.writeConflict(path);
    }

    void requireNoNewerFence(FilePath path, Version base) {
        read(path)
                .ifPresent(standing ->
                        standing.record().fence().admit(base.record().fence(), path));
    }
}

package io.fencegate.storage.s3;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAlias;
import io.fencegate.protocol.FilePath;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.Digests;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileInfo;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the bucket remembers about one path. This is a stored format: see {@code docs/formats.md}.
 *
 * @param nonce makes every version of the record, and so its ETag, unique
 * @param write a committed write, which whoever reads the record must settle
 * @param deadline when the signature of a committed {@linkplain Bucket.Expiring expiring request} ends, by the store's clock
 */
record FenceRecord(
        int format,
        String path,
        Fence fence,
        String nonce,
        EditKeys editKeys,
        @Nullable Write write,
        @JsonAlias("deleteDeadline") @Nullable Instant deadline,
        @Nullable ChangeLog history,
        @Nullable DigestLog digests) {
    static final int FORMAT = 3;

    /** The deadline of a request that has been answered, or was never sent. */
    static final Instant SPENT = Instant.EPOCH;

    record Write(String writeId, Bucket.Upload upload, List<String> editKeys) {}

    static FenceRecord first(FilePath path, Fence fence) {
        return new FenceRecord(FORMAT, path.value(), fence, "", EditKeys.NONE, null, null, null, null);
    }

    FenceRecord withFence(Fence raised) {
        return new FenceRecord(FORMAT, path, raised, nonce, editKeys, write, deadline, history, digests);
    }

    FenceRecord withNonce(String fresh) {
        return new FenceRecord(FORMAT, path, fence, fresh, editKeys, write, deadline, history, digests);
    }

    ChangeLog log() {
        return requireNonNullElse(history, ChangeLog.EMPTY);
    }

    /** That version of the path's object, with the digests that this record has of it. */
    FileInfo describe(FileInfo version) {
        return digests == null
                ? version
                : digests.of(version).map(version::with).orElse(version);
    }

    /** The record with the digests of a write that is about to commit, if it is known which ETag that will have. */
    FenceRecord describing(Optional<String> etag, Digests written, @Nullable FileInfo replaced) {
        return etag.map(known -> requireNonNullElse(digests, DigestLog.EMPTY).plus(known, written, replaced))
                .map(more -> new FenceRecord(FORMAT, path, fence, nonce, editKeys, write, deadline, history, more))
                .orElse(this);
    }

    FenceRecord withWrite(Write committed, ChangeLog log) {
        return new FenceRecord(FORMAT, path, fence, nonce, editKeys, committed, null, log, digests);
    }

    FenceRecord withDeadline(Instant end, ChangeLog log) {
        return new FenceRecord(FORMAT, path, fence, nonce, editKeys, null, end, log, digests);
    }

    /** The record once its change can have no further effect. */
    FenceRecord settled(boolean applied) {
        EditKeys keys = applied && write != null ? editKeys.plus(write.editKeys()) : editKeys;
        ChangeLog log = history == null ? null : applied ? history.applied() : history.notFound();
        return new FenceRecord(FORMAT, path, fence, nonce, keys, null, null, log, digests);
    }

    /** The record once its expiring request has been answered, so that nobody needs to wait for it. */
    FenceRecord spent(boolean applied) {
        return withDeadline(SPENT, applied ? log().applied() : log().withoutPending());
    }

    /** Whether its fence's token has committed a change. That stays in the stored record until the fence is raised. */
    boolean hasChange() {
        return write != null || deadline != null;
    }
}

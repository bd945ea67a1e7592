package io.fencegate.storage.hdfs;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Json;
import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import io.fencegate.storage.Guard;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.Written;
import java.io.InputStream;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The HDFS protocol: claim, stage, commit.
 *
 * <p>Every change is a rename with one end inside the path's {@link Claim}. A successor renames the claim first, and
 * from then on the NameNode itself refuses the stalled gateway's rename.
 */
final class HdfsFencing {
    private static final Logger LOG = LoggerFactory.getLogger(HdfsFencing.class);

    private final Hdfs hdfs;
    private final Supplier<String> ids;
    private final Claims claims;
    private final Folders folders;

    HdfsFencing(Hdfs hdfs, Claims claims, Supplier<String> ids) {
        this.hdfs = hdfs;
        this.ids = ids;
        this.claims = claims;
        this.folders = new Folders(hdfs);
    }

    Written write(FilePath path, Fence fence, NewVersion version, Guard guard) {
        ClaimContents contents = claims.takeForChange(path, fence);
        Claim claim = contents.claim();
        HdfsFile before = HdfsFile.at(path, hdfs).orElse(null);
        guard.checkCurrent(before == null ? null : before.info());
        Stamp stamp = version.stamp(ids.get(), before == null);
        String stagedPath = claim.child("staged." + stamp.writeId());
        long size;
        try {
            size = stage(contents, stagedPath, before, version, stamp);
            guard.beforeCommit();
            if (before == null) {
                folders.makeRoom(path);
            }
        } catch (ProblemException e) {
            discard(stagedPath);
            throw e.is(UNAVAILABLE) ? claims.refusal(claim, e) : e;
        }
        if (!commit(stagedPath, path.value())) {
            settle(claim, before, after -> after != null && after.info().writtenBy(stamp.writeId()));
        }
        return new Written(HdfsFile.etag(stamp, size), stamp.created());
    }

    private long stage(
            ClaimContents contents, String stagedPath, @Nullable HdfsFile before, NewVersion version, Stamp stamp) {
        contents.clear(before);
        if (!version.editKeys().isEmpty()) {
            EditKeys keys = contents.editKeys(before);
            keys.requireNew(version.editKeys(), contents.claim().path());
            contents.stageKeys(stamp.writeId(), keys.plus(version.editKeys()));
        }

        var metadata =
                HdfsFile.Metadata.of(stamp, version.attributesAfter(before == null ? null : before.info()), before);
        return hdfs.create(
                stagedPath, version.body().open(), before == null ? null : before.node(), Json.text(metadata));
    }

    void delete(FilePath path, Fence fence, Guard guard) {
        ClaimContents contents = claims.takeForChange(path, fence);
        Claim claim = contents.claim();
        HdfsFile before = HdfsFile.at(path, hdfs).orElse(null);
        guard.checkCurrent(before == null ? null : before.info());
        String placeholder = claim.child("deleted");
        try {
            contents.clear(before);
            guard.beforeCommit();
            if (before == null) {
                return;
            }
            // Only a file can overwrite a file, so a folder that takes the name is never removed.
            hdfs.create(placeholder, InputStream.nullInputStream(), null, null);
        } catch (ProblemException e) {
            throw e.is(UNAVAILABLE) ? claims.refusal(claim, e) : e;
        }
        if (commit(path.value(), placeholder)) {
            discard(placeholder);
        } else {
            settle(claim, before, Objects::isNull);
        }
    }

    /** True if the rename surely applied. Anything else proves nothing yet. */
    private boolean commit(String source, String target) {
        try {
            return hdfs.rename(source, target, true);
        } catch (ProblemException noAnswer) {
            LOG.warn("No answer to a commit: {}", noAnswer.getMessage());
            return false;
        }
    }

    /** Revokes a commit that was not confirmed, then looks at the file. Returns only if the change applied. */
    private void settle(Claim claim, @Nullable HdfsFile before, Predicate<@Nullable HdfsFile> isResult) {
        FilePath path = claim.path();
        HdfsFile after;
        boolean undisturbed;
        try {
            Optional<Claim> next = claims.replace(claim, claim.fence());
            after = HdfsFile.at(path, hdfs).orElse(null);
            undisturbed = next.isPresent() && next.equals(claims.current(path));
        } catch (ProblemException e) {
            throw Failures.outcomeUnknown(path, e);
        }
        // Anyone can make a file absent, so absence proves a delete only if nobody else has had the claim.
        if (isResult.test(after) && (after != null || undisturbed)) {
            return;
        }
        if (undisturbed) {
            folders.makeRoom(path);
            throw UNAVAILABLE.because(
                    "HDFS did not carry out the change to '%s'. Nothing was written. Try again.", path);
        }
        if (before != null && after != null && after.isOrReplaced(before)) {
            throw claims.refusal(claim, Failures.writeConflict(path));
        }
        throw Failures.outcomeUnknown(path);
    }

    private void discard(String path) {
        try {
            hdfs.delete(path);
        } catch (ProblemException e) {
            LOG.warn("Left {} for the path's next change to clear: {}", path, e.getMessage());
        }
    }
}

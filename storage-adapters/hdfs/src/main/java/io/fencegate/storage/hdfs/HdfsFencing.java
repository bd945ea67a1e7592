package io.fencegate.storage.hdfs;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.Written;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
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
    private final FileLookup files;
    private final Folders folders;

    HdfsFencing(Hdfs hdfs, Claims claims, FileLookup files, Supplier<String> ids) {
        this.files = files;
        this.hdfs = hdfs;
        this.ids = ids;
        this.claims = claims;
        this.folders = new Folders(hdfs, ids);
    }

    StagedChange<Written> stageWrite(FilePath path, Fence fence, NewVersion version, ChangeCondition condition) {
        ClaimContents contents = claims.takeForChange(path, fence);
        Claim claim = contents.claim();
        HdfsFile before = files.at(path).orElse(null);
        condition.check(before == null ? null : before.info());

        Stamp stamp = version.stamp(ids.get(), before == null);
        String name = ClaimContents.STAGED + stamp.writeId();
        ChangeLog log = contents.log(before != null);
        Hdfs.Node staged =
                preparing(claim, name, () -> writeInClaim(contents, claim.child(name), before, version, stamp));
        return new StagedChange<>(
                () -> {
                    preparing(claim, name, () -> {
                        boolean madeRoom = before == null && folders.makeRoom(path);
                        contents.save(log.beforeWrite(
                                before == null ? null : before.info(), version.by(), stamp.writeId(), staged.size()));
                        return madeRoom;
                    });
                    commit(path, claim.child(name), path.value())
                            .ifPresent(failure -> settle(
                                    claim,
                                    name,
                                    before,
                                    failure,
                                    after -> after != null && after.info().writtenBy(stamp.writeId())));
                    return new Written(
                            HdfsFile.etag(stamp, staged.size()),
                            HdfsFile.listedEtag(staged),
                            stamp.created(),
                            version.digests(),
                            Map.of());
                },
                () -> discard(claim.child(name)));
    }

    /** Runs a step before the commit, and removes the staged file if it fails. */
    private <T> T preparing(Claim claim, String stagedName, Supplier<T> step) {
        try {
            return step.get();
        } catch (ProblemException e) {
            discard(claim.child(stagedName));
            throw explained(claim, e);
        }
    }

    private Hdfs.Node writeInClaim(
            ClaimContents contents, String stagedPath, @Nullable HdfsFile before, NewVersion version, Stamp stamp) {
        FilePath path = contents.claim().path();
        Attributes attributes =
                version.attributesAfter(before == null ? null : before.info().attributes());
        Function<Hdfs.Node, HdfsFile.Metadata> metadata =
                written -> HdfsFile.Metadata.of(stamp, attributes, before, written, version.digests());
        EditKeys keys = version.editKeys().isEmpty() ? EditKeys.NONE : contents.editKeys(before);
        keys.requireNew(version, path);
        contents.clear(before);
        if (!version.editKeys().isEmpty()) {
            contents.stageKeys(stamp.writeId(), keys.plus(version.editKeys()));
        }
        Function<FilePath, Protections> of = file -> protections(
                file, file.equals(path) ? before : files.at(file).orElseThrow(() -> Failures.sourceChanged(file)));
        FilePath like = version.protectedLike(
                path, before != null, (one, other) -> of.apply(one).isNoWiderThan(of.apply(other)));
        Protections protections = of.apply(like);

        Hdfs.Node staged = hdfs.create(stagedPath, version.body().open(), protections, metadata.andThen(Json::text));
        files.expect(path, staged, metadata.apply(staged));
        // A body can stream for hours.
        if (version.isSlow()
                && !protections.equals(protections(like, files.at(like).orElse(null)))) {
            throw Failures.attributesChanged(like);
        }
        return staged;
    }

    Protections protections(FilePath path, @Nullable HdfsFile replaced) {
        return replaced == null ? folders.protectionsOfNewFile(path) : hdfs.protections(path.value(), replaced.node());
    }

    /** A claim that was taken away makes the calls inside it fail in many ways. */
    private ProblemException explained(Claim claim, ProblemException failure) {
        return failure instanceof RefusedException ? failure : claims.refusal(claim, failure);
    }

    StagedChange<Boolean> stageDelete(FilePath path, Fence fence, Attribution by, ChangeCondition condition) {
        ClaimContents contents = claims.takeForChange(path, fence);
        Claim claim = contents.claim();
        HdfsFile before = files.at(path).orElse(null);
        condition.check(before == null ? null : before.info());

        String placeholder = claim.child(ClaimContents.PLACEHOLDER);
        ChangeLog log = before == null ? ChangeLog.EMPTY : contents.log(true);
        try {
            contents.clear(before);
            if (before == null) {
                return new StagedChange<>(() -> false, () -> {});
            }
            // Only a file can overwrite a file, so a folder that takes the name is never removed.
            hdfs.create(placeholder, new byte[0]);
        } catch (ProblemException e) {
            throw explained(claim, e);
        }
        return new StagedChange<>(
                () -> {
                    preparing(claim, ClaimContents.PLACEHOLDER, () -> {
                        contents.save(log.beforeDelete(before.info(), by));
                        return true;
                    });
                    commit(path, path.value(), placeholder)
                            .ifPresentOrElse(
                                    failure ->
                                            settle(claim, ClaimContents.PLACEHOLDER, before, failure, Objects::isNull),
                                    () -> discard(placeholder));
                    return true;
                },
                () -> discard(placeholder));
    }

    /** Empty if the rename surely applied. Otherwise gives the failure to report if it turns out that it did not. */
    private Optional<ProblemException> commit(FilePath path, String source, String target) {
        try {
            return hdfs.rename(source, target, true)
                    ? Optional.empty()
                    : Optional.of(UNAVAILABLE.because(
                            "HDFS did not carry out the change to '%s'. Nothing was written. Try again.", path));
        } catch (ProblemException failure) {
            return Optional.of(failure);
        }
    }

    /** Revokes a commit that was not confirmed, then looks at the file. Returns only if the change applied. */
    private void settle(
            Claim claim,
            String leftover,
            @Nullable HdfsFile before,
            ProblemException failure,
            Predicate<@Nullable HdfsFile> isResult) {
        FilePath path = claim.path();
        HdfsFile after;
        Optional<Claim> next;
        boolean undisturbed;
        try {
            next = claims.replace(claim, claim.fence());

            after = files.at(path).orElse(null);
            undisturbed = next.isPresent() && next.equals(claims.current(path));
        } catch (ProblemException e) {
            throw Failures.outcomeUnknown(path, e);
        }
        // Anyone can make a file absent, so absence proves a delete only if nobody else has had the claim.
        if (isResult.test(after) && (after != null || undisturbed)) {
            return;
        }
        if (undisturbed) {
            discard(next.orElseThrow().child(leftover));
            // A seal refuses a commit in the words of a permission or a quota, but only for a moment.
            throw (before == null && folders.makeRoom(path)) ? Failures.contended(path) : failure;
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

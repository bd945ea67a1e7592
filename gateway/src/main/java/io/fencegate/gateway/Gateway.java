package io.fencegate.gateway;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;

import io.fencegate.common.Caller;
import io.fencegate.common.Caller.Role;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.FenceInfo;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRef;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.TemporaryException;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.CopySource;
import io.fencegate.storage.DigestedBody;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.Written;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads, writes, deletes and lists files, for any front door. It checks the caller's rights, then the token's lease,
 * and then leaves the fence to the {@link FileStore}.
 *
 * <p>Every failure is a {@link ProblemException}. Any method can be refused with {@code forbidden}, and can fail as the
 * store does. One with a token can also be refused with {@code lease-ended}, {@code not-covered} or {@code
 * stale-token}, and is {@code unavailable} while the lock service is.
 */
public final class Gateway {
    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

    private final FileStore store;
    private final @Nullable FileStore replica;
    private final LeaseChecks checks;

    /** Reads without a token fall back to the replica, if there is one, while the store is unavailable. */
    public Gateway(FileStore store, @Nullable FileStore replica, LeaseChecks checks) {
        this.store = store;
        this.replica = replica;
        this.checks = checks;
    }

    /**
     * Reads one version of a file. With a token it raises the fence first, so that no older holder can change what this
     * read saw, or create a file that it found absent. The caller closes the content.
     *
     * @throws RefusedException with {@code not-found} or {@code precondition-failed}
     */
    public Read read(Caller caller, Read.Request request, @Nullable LeaseRef token) {
        caller.require(Role.READ, LockName.of(request.path()));
        if (token != null) {
            return checks.withLease(token, request.path(), true, lease -> checks.read(token, lease, request));
        }
        try {
            return Read.from(store, request, false);
        } catch (TemporaryException failure) {
            if (replica == null) {
                throw failure;
            }
            try {
                return Read.from(replica, request, true);
            } catch (ProblemException alsoFailed) {
                if (!alsoFailed.is(NOT_FOUND)) {
                    LOG.warn("The replica failed too: {}", alsoFailed.getMessage());
                }
                // A replica that lags must not make a file look deleted.
                throw failure;
            }
        }
    }

    /**
     * Replaces or creates the file. Once this returns, the write is whole and durable.
     *
     * @param idempotencyKey unless it is null, a repeat gets the first answer for as long as that write's result is the
     *     current version
     * @throws RefusedException with {@code precondition-failed}, {@code write-conflict} or {@code path-conflict}, or as
     *     the body fails
     * @throws CommitUnknownException if the write may have applied. After any other failure it never will.
     */
    public Written put(
            Caller caller,
            FilePath path,
            LeaseRef token,
            DigestedBody content,
            AttributeChanges changes,
            ChangeCondition expected,
            @Nullable String idempotencyKey) {
        Attempt attempt = new Attempt(caller, ChangeType.WRITE, path, token, null);
        requireEmptyIfMarker(path, () -> content.body().readUpTo(1).length > 0);
        IdempotentPut repeat =
                idempotencyKey == null ? null : new IdempotentPut(path, token, idempotencyKey, content.body());
        DigestedBody sent = repeat == null ? content : new DigestedBody(repeat.body(), content.digests());
        // The old Content-Encoding describes the old bytes, so it is the one attribute that a PUT never keeps.
        AttributeChanges all =
                AttributeChanges.NONE.with(ContentHeader.ENCODING, "").then(changes);
        return write(attempt, path, token, expected, repeat, (lease, condition) -> {
            Attribution by = attempt.attribution(token, lease.owner(), checks.now());
            var version = new NewVersion(sent, all, repeat == null ? null : repeat.receipt(), List.of(), 0, by);
            return store.stageWrite(path, LeaseChecks.fenceOf(token, lease.owner()), version, condition);
        });
    }

    /**
     * As {@link #put}, with the bytes and attributes of another file, or of an old version. If the lease holds the source too, that is read with
     * its token. See {@link FileStore#stageCopy} for the protections.
     *
     * @throws RefusedException also with {@code not-found}, if there is no source
     */
    public Written copy(
            Caller caller,
            CopySource source,
            FilePath path,
            LeaseRef token,
            ChangeCondition expected,
            @Nullable String idempotencyKey) {
        String version = source.version();
        Attempt attempt = version == null
                ? new Attempt(
                        caller, ChangeType.COPY, path, token, source.path().value())
                : new Attempt(caller, ChangeType.RESTORE, path, token, version);
        caller.require(Role.READ, LockName.of(source.path()));
        if (version == null && source.path().equals(path) && !source.changes().renewsTheFile()) {
            throw BAD_REQUEST.because("'%s' cannot be copied onto itself.", path);
        }
        IdempotentPut repeat = idempotencyKey == null
                ? null
                : new IdempotentPut(
                        path,
                        token,
                        idempotencyKey + "\0" + source.path() + (version == null ? "" : "\0" + version),
                        null);
        return write(attempt, path, token, expected, repeat, (lease, condition) -> {
            Fence fence = LeaseChecks.fenceOf(token, lease.owner());
            Attribution by = attempt.attribution(token, lease.owner(), checks.now());
            if (version == null && lease.covers(LockName.of(source.path()))) {
                store.raise(source.path(), fence);
            }
            return store.stageCopy(
                    source.requiring(emptyIfMarker(path, source.condition())),
                    path,
                    fence,
                    repeat == null ? null : repeat.receipt(),
                    by,
                    condition);
        });
    }

    private Written write(
            Attempt attempt,
            FilePath path,
            LeaseRef token,
            ChangeCondition expected,
            @Nullable IdempotentPut repeat,
            BiFunction<LeaseInfo, ChangeCondition, StagedChange<Written>> stage) {
        ChangeCondition condition = current -> {
            if (repeat != null) {
                repeat.stopIfWritten(current);
            }
            emptyIfMarker(path, expected).check(current);
        };
        Supplier<Written> commit = () -> checks.withLease(
                token, path, false, lease -> checks.stageAndCommit(token, path, () -> stage.apply(lease, condition)));
        try {
            return commitUnlessRepeated(attempt, path, repeat, commit);
        } catch (ProblemException failure) {
            throw attempt.failed(checks.recordRefusal(failure, token, attempt));
        }
    }

    private Written commitUnlessRepeated(
            Attempt attempt, FilePath path, @Nullable IdempotentPut repeat, Supplier<Written> commit) {
        try {
            Written written = commit.get();
            attempt.succeeded(true);
            return written;
        } catch (IdempotentPut.AlreadyWritten repeated) {
            return firstAnswer(attempt, repeat, Failures.writeConflict(path));
        } catch (RefusedException failure) {
            return firstAnswer(
                    attempt, failure.is(STALE_TOKEN, LEASE_ENDED, WRITE_CONFLICT, NOT_FOUND) ? repeat : null, failure);
        }
    }

    private Written firstAnswer(Attempt attempt, @Nullable IdempotentPut repeat, ProblemException otherwise) {
        Written first = Optional.ofNullable(repeat)
                .flatMap(put -> put.firstAnswer(store))
                .orElseThrow(() -> otherwise);
        attempt.succeeded(false);
        return first;
    }

    /** Deletes the file, and succeeds if there is none. It fails as {@link #put} does. */
    public void delete(Caller caller, FilePath path, LeaseRef token, ChangeCondition expected) {
        Attempt attempt = new Attempt(caller, ChangeType.DELETE, path, token, null);
        try {
            attempt.succeeded(checks.withFence(token, path, fence -> {
                Attribution by = attempt.attribution(token, fence.owner(), checks.now());
                return checks.stageAndCommit(
                        token, path, () -> store.stageDelete(path, fence, by, emptyIfMarker(path, expected)));
            }));
        } catch (ProblemException failure) {
            throw attempt.failed(checks.recordRefusal(failure, token, attempt));
        }
    }

    /** A marker is given no bytes. One that has some is another tool's data, and is left alone. */
    private static ChangeCondition emptyIfMarker(FilePath path, ChangeCondition condition) {
        return version -> {
            requireEmptyIfMarker(path, () -> version != null && version.size() > 0);
            condition.check(version);
        };
    }

    private static void requireEmptyIfMarker(FilePath path, BooleanSupplier hasBytes) {
        if (path.isMarker() && hasBytes.getAsBoolean()) {
            throw BAD_PATH.because(
                    "'%s' marks a folder. Fencegate gives a marker no bytes, and changes none that has some.",
                    path.key());
        }
    }

    /** Who has changed the path, and when. See {@link FileStore#history}. */
    public FileHistory history(Caller caller, FilePath path, String cursor, int limit) {
        caller.require(Role.READ, LockName.of(path));
        return store.history(path, cursor, limit);
    }

    /**
     * The newest token that has touched the path.
     *
     * @throws RefusedException with {@code not-found}, if none has
     */
    public FenceInfo fence(Caller caller, FilePath path) {
        caller.require(Role.READ, LockName.of(path));
        return store.fence(path)
                .map(fence -> new FenceInfo(fence.number(), fence.owner()))
                .orElseThrow(() -> NOT_FOUND.because("No token has touched '%s'.", path));
    }

    /** The result of the write that had this Idempotency-Key, if that made the file's present version. */
    public Optional<Written> writtenWith(Caller caller, FilePath path, String idempotencyKey) {
        caller.require(Role.WRITE, LockName.of(path));
        return IdempotentPut.answerIn(store, path, IdempotentPut.keyPart(idempotencyKey));
    }

    /** The file's tags on S3. Other stores have none, and neither has an absent file. */
    public Map<String, String> tags(Caller caller, FilePath path) {
        caller.require(Role.READ, LockName.of(path));
        return store.tags(path);
    }

    /** As {@link FileStore#requireOwner}. */
    public void requireOwner(String account) {
        store.requireOwner(account);
    }

    /** Fails unless the lease is live. Afterwards no older lease can change anything in its folders. */
    public LeaseInfo settleFolders(LeaseRef token) {
        return checks.settleFolders(token);
    }

    /**
     * One page of the files that start with the prefix and lie within the caller's own prefixes. With a token, the
     * lease must be live, and no older lease can change anything in its folders afterwards.
     */
    public ListPage list(Caller caller, ListRequest request, @Nullable LeaseRef token) {
        if (token != null) {
            checks.settleFolders(token);
        }
        return new VisibleListing(store, request, caller).page();
    }
}

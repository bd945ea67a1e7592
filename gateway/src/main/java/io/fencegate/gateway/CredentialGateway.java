package io.fencegate.gateway;

import static io.fencegate.protocol.ProblemCode.NOT_COVERED;
import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;
import static java.util.Objects.requireNonNull;

import io.fencegate.common.Backoff;
import io.fencegate.common.Caller;
import io.fencegate.common.Caller.Role;
import io.fencegate.common.Identity;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseMode;
import io.fencegate.protocol.LeaseRef;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.CopySource;
import io.fencegate.storage.DigestedBody;
import io.fencegate.storage.Failures;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.S3Headers;
import io.fencegate.storage.Written;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Gateway} for callers that cannot send a token, and show S3 credentials. Those of a lease stand in for its
 * token, and can only read outside its names. With those of a key, each change first gets a lease from {@link KeyChanges}.
 *
 * <p>Each method fails as those of the gateway do, and with {@code lease-ended} once the credentials' lease is over.
 */
public final class CredentialGateway {
    private static final int LOOKS_FOR_A_WINNER = 5;

    private final Gateway gateway;
    private final LeaseChecks checks;

    /** Both must be those of one gateway. */
    public CredentialGateway(Gateway gateway, LeaseChecks checks) {
        this.gateway = gateway;
        this.checks = checks;
    }

    /** For a request that touches no file. */
    public void requireLive(Identity who) {
        if (who.lease() != null) {
            gateway.settleFolders(who.lease());
        }
    }

    /** Fails unless the credentials may change every one of the paths just now. It changes nothing, and takes no lease. */
    public void requireChangeable(Identity who, ChangeType type, List<FilePath> paths) {
        paths.forEach(path -> who.caller().require(Role.WRITE, LockName.of(path)));
        LeaseRef lease = who.lease();
        if (lease == null || paths.isEmpty()) {
            requireLive(who);
            return;
        }
        Optional<LeaseInfo> held = ifWriting(who);
        paths.stream()
                .filter(path -> held.filter(own -> own.covers(LockName.of(path)) || isMarkerAbove(own, path))
                        .isEmpty())
                .findFirst()
                .ifPresent(outside -> check(who.caller(), type, lease, outside));
    }

    /** The credentials' lease, if that is live and may change files. Where it is not, the change itself says so, and records that. */
    private Optional<LeaseInfo> ifWriting(Identity who) {
        try {
            return Optional.ofNullable(who.lease())
                    .map(gateway::settleFolders)
                    .filter(lease -> lease.mode() == LeaseMode.EXCLUSIVE);
        } catch (RefusedException ended) {
            return Optional.empty();
        }
    }

    private LeaseInfo check(Caller caller, ChangeType type, LeaseRef lease, FilePath path) {
        try {
            return checks.withLease(lease, path, false, held -> held);
        } catch (RefusedException refusal) {
            Attempt attempt = new Attempt(caller, type, path, lease, null);
            throw attempt.failed(checks.recordRefusal(refusal, lease, attempt));
        }
    }

    /**
     * Whether a change of the path must take the path's lease for itself. That holds for key credentials. It also holds for the
     * markers of the folders above a lease's names, which tools write and delete along with their own files.
     */
    boolean needsOwnLease(Identity who, FilePath path) {
        return who.lease() == null
                || (path.isMarker()
                        && ifWriting(who)
                                .filter(lease -> isMarkerAbove(lease, path))
                                .isPresent());
    }

    private static boolean isMarkerAbove(LeaseInfo lease, FilePath path) {
        return path.isMarker() && leadsTo(lease, path, path.key());
    }

    private static boolean leadsTo(LeaseInfo lease, FilePath path, String folder) {
        return !lease.covers(LockName.of(path)) && lease.names().stream().anyMatch(name -> name.startsWith(folder));
    }

    /**
     * Those of the paths that are no file, but the name of a folder which the lease holds or lies in. Tools delete such a name along
     * with a folder's files, although the lease does not hold it.
     */
    public Set<FilePath> folderNames(Identity who, List<FilePath> paths) {
        return ifWriting(who).stream()
                .flatMap(lease -> paths.stream()
                        .filter(path -> leadsTo(lease, path, path + "/")
                                && stat(who, path).isEmpty()))
                .collect(Collectors.toUnmodifiableSet());
    }

    /** As {@link Gateway#requireOwner}. */
    public void requireOwner(String account) {
        gateway.requireOwner(account);
    }

    /** As {@link Gateway#read}. It is fenced if the lease holds the path. */
    public Read read(Identity who, Read.Request request) {
        try {
            return gateway.read(who.caller(), request, who.lease());
        } catch (RefusedException refusal) {
            // Only a live lease is refused in these words.
            if (!refusal.is(NOT_COVERED)) {
                throw refusal;
            }
            return gateway.read(who.caller(), request, null);
        }
    }

    /** The file's present version, if it has one. It is read as by {@link #read}. */
    public Optional<FileInfo> stat(Identity who, FilePath path) {
        try {
            return Optional.of(read(who, new Read.Request(path, false, Preconditions.NONE, null))
                    .info());
        } catch (RefusedException refusal) {
            if (!refusal.is(NOT_FOUND)) {
                throw refusal;
            }
            return Optional.empty();
        }
    }

    /** As {@link Gateway#tags}, but fails with {@code not-found} if there is no file. */
    public Map<String, String> tags(Identity who, FilePath path) {
        if (stat(who, path).isEmpty()) {
            throw Failures.notFound(path);
        }
        return gateway.tags(who.caller(), path);
    }

    /** As {@link Gateway#list}. */
    public ListPage list(Identity who, ListRequest request) {
        return gateway.list(who.caller(), request, who.lease());
    }

    /** As {@link Gateway#put}. The Idempotency-Key counts only for these credentials. */
    public Written put(
            Identity who,
            FilePath path,
            DigestedBody body,
            AttributeChanges changes,
            ChangeCondition expected,
            @Nullable String idempotencyKey) {
        String key = idempotencyKey == null ? null : own(who, idempotencyKey);
        return gateway.put(who.caller(), path, requireNonNull(who.lease()), body, changes, expected, key);
    }

    /**
     * As {@link #put}, for a marker without a condition. The threads of one job write the same marker at once, and on S3 they all
     * succeed. So one that loses to another succeeds too, if the marker is then just what it wanted.
     */
    public Written mark(Identity who, FilePath path, DigestedBody body, AttributeChanges changes) {
        try {
            return put(who, path, body, changes, ChangeCondition.NONE, null);
        } catch (ProblemException lost) {
            if (!lost.is(WRITE_CONFLICT, OUTCOME_UNKNOWN)
                    || !changes.s3Headers().isEmpty()) {
                throw lost;
            }
            return winner(who.caller(), path, changes.applyTo(Attributes.NONE)).orElseThrow(() -> lost);
        }
    }

    /** It looks without the lease, because a raise could stop the winner. Its own failure must not hide an unknown outcome. */
    private Optional<Written> winner(Caller caller, FilePath marker, Attributes wanted) {
        for (int look = 1; look <= LOOKS_FOR_A_WINNER; look++) {
            try {
                Threads.sleep(Backoff.after(look));
                FileInfo found = gateway.read(caller, new Read.Request(marker, false, Preconditions.NONE, null), null)
                        .info();
                if (found.stamp() != null && found.attributes().equals(wanted)) {
                    return Optional.of(Written.of(found));
                }
            } catch (ProblemException failure) {
                if (!failure.is(NOT_FOUND)) {
                    break;
                }
            }
        }
        return Optional.empty();
    }

    /** As {@link Gateway#writtenWith}. It answers after the lease has ended, too. */
    public Optional<Written> writtenWith(Identity who, FilePath path, String idempotencyKey) {
        return gateway.writtenWith(who.caller(), path, own(who, idempotencyKey));
    }

    private static String own(Identity who, String idempotencyKey) {
        return who.accessKeyId() + "\0" + idempotencyKey;
    }

    /** As {@link Gateway#copy}. */
    public Written copy(Identity who, CopySource source, FilePath path, ChangeCondition expected) {
        return gateway.copy(who.caller(), source, path, requireNonNull(who.lease()), expected, null);
    }

    /** As {@link Gateway#delete}. */
    public void delete(Identity who, FilePath path, ChangeCondition expected) {
        gateway.delete(who.caller(), path, requireNonNull(who.lease()), expected);
    }

    /**
     * Gives the file these tags, unless it has them. A request that changed the tags in place could not be fenced, so this copies the file onto itself.
     */
    public void tag(Identity who, FilePath path, Map<String, String> tags) {
        requireChangeable(who, ChangeType.COPY, List.of(path));
        FileInfo version = read(who, new Read.Request(path, false, Preconditions.NONE, null, 0, true))
                .info();
        if (!gateway.tags(who.caller(), path).equals(tags)) {
            var changes =
                    new AttributeChanges(Map.of(), Map.of(), Set.of(), Map.of(S3Headers.TAGS, S3Headers.ofTags(tags)));
            CopySource itself = new CopySource(path, null, ChangeCondition.NONE, changes, null)
                    .pinnedTo(version, version.digests());
            copy(who, itself, path, itself.condition());
        }
    }
}

package io.fencegate.gateway;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;

import io.fencegate.common.Audit;
import io.fencegate.common.Caller;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseRef;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.storage.Attribution;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One caller's attempt to change one path. It gathers who that is, for the store, the events and the audit trail. */
public final class Attempt {
    private final Caller caller;
    private final ChangeType type;
    private final FilePath path;
    private final @Nullable String source;
    private volatile @Nullable LeaseRef token;
    private volatile @Nullable String owner;

    /**
     * Fails with {@code forbidden} unless the caller may change the path.
     *
     * @param token null until the gateway has taken a lease of its own
     * @param source the path that is copied, or the version that is restored
     */
    public Attempt(Caller caller, ChangeType type, FilePath path, @Nullable LeaseRef token, @Nullable String source) {
        caller.require(Caller.Role.WRITE, LockName.of(path));
        if (type == ChangeType.EDIT && path.isMarker()) {
            throw BAD_PATH.because("'%s' is the marker of a folder, and cannot be edited.", path);
        }
        this.caller = caller;
        this.type = type;
        this.path = path;
        this.token = token;
        this.source = source;
    }

    /** Notes that its lease has been found live. */
    public void admitted(LeaseRef lease, String leaseOwner) {
        token = lease;
        owner = leaseOwner;
    }

    /** As {@link #admitted}, and gives what the store is told about a change that begins at that time. */
    Attribution attribution(LeaseRef lease, String leaseOwner, Instant now) {
        admitted(lease, leaseOwner);
        return new Attribution(type, new WriterInfo(caller.name(), leaseOwner, lease.number(), now), List.of());
    }

    /** The report of its refusal, for the lock service's events. */
    Event.Refusal refusal(RefusedException refusal, LeaseRef lease) {
        // A fence with the lease's own number only says that it has ended.
        String successor = Objects.equals(refusal.fence(), lease.number()) ? null : refusal.fenceOwner();
        return new Event.Refusal(
                path.value(), lease.number(), refusal.code().code(), refusal.fence(), caller.name(), owner, successor);
    }

    /** Records its success. It has changed nothing if it was a repeat, or the delete of an absent file. */
    public void succeeded(boolean changed) {
        audit(changed, null);
    }

    /** Records its failure, and gives that back. */
    public ProblemException failed(ProblemException failure) {
        audit(false, failure);
        return failure;
    }

    private void audit(boolean changed, @Nullable ProblemException failure) {
        LeaseRef lease = token;
        caller.audit()
                .record(new Audit.Entry(
                        type.code(),
                        path.value(),
                        source,
                        owner,
                        lease == null ? null : lease.number(),
                        changed,
                        failure));
    }
}

package io.fencegate.common;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.FORBIDDEN;

import io.fencegate.protocol.Headers;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.RefusedException;
import java.util.List;
import java.util.Locale;

/**
 * Who is asking, and what they may do.
 *
 * @param prefixes the folders and paths that the caller may touch; none means everything
 * @param oneOfSeveral whether the server has other keys too
 * @param audit where the changes of its request are recorded
 */
public record Caller(String name, Role role, List<LockName> prefixes, boolean oneOfSeveral, Audit audit) {
    /** The only one, which belongs to no request yet. */
    public Caller(String name, Role role, List<LockName> prefixes) {
        this(name, role, prefixes, false, Audit.NONE);
    }

    /** The caller of a server that has no API keys. */
    public static final Caller ANYONE = new Caller("anonymous", Role.ADMIN, List.of());

    /** Each role includes those before it. */
    public enum Role {
        READ,
        WRITE,
        ADMIN;

        /** The name in the auth file and on the wire, such as {@code write}. */
        public String code() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** This caller, once a front door has verified that the request with this audit trail is theirs. */
    public Caller in(Audit request) {
        request.comesFrom(name);
        return new Caller(name, role, prefixes, oneOfSeveral, request);
    }

    /** For a gateway that takes a lease for one of its own callers: the same rights, on that key's account. */
    public Caller onAccountOf(String key) {
        require(Role.ADMIN);
        if (!ApiKeys.isName(key)) {
            throw BAD_REQUEST.because("%s takes the name of an API key.", Headers.ON_ACCOUNT_OF);
        }
        return new Caller(key, role, prefixes, true, audit);
    }

    /** Its account in the limits that all callers share. */
    public Share share() {
        return new Share(name, oneOfSeveral);
    }

    public void require(Role needed) {
        if (role.compareTo(needed) < 0) {
            throw FORBIDDEN.because("This needs the %s role, which the key '%s' does not have.", needed.code(), name);
        }
    }

    public void require(Role needed, LockName lockName) {
        require(needed);
        if (!sees(lockName.value())) {
            throw FORBIDDEN.because("'%s' is outside the prefixes of the key '%s': %s.", lockName, name, prefixes);
        }
    }

    public boolean sees(String lockName) {
        return prefixes.isEmpty() || prefixes.stream().anyMatch(prefix -> prefix.covers(new LockName(lockName)));
    }

    /** Whether the caller may see every path that starts with this text. */
    public boolean seesAllOf(String start) {
        return prefixes.isEmpty() || prefixes.stream().anyMatch(own -> own.isFolder() && start.startsWith(own.value()));
    }

    /** Whether the caller may see anything that starts with this text, or one of its own names leads there. */
    public boolean reaches(String start) {
        return prefixes.isEmpty()
                || prefixes.stream()
                        .anyMatch(own -> own.value().startsWith(start)
                                || start.startsWith(own.isFolder() ? own.value() : own + "/"));
    }

    /** The lease without its token, and with only the names that the caller may see. */
    public LeaseInfo visible(LeaseInfo lease) {
        return lease.withNames(visible(lease.names()));
    }

    /** Those of the names that are within the caller's prefixes, or are folders above them. */
    public List<String> visible(List<String> names) {
        return names.stream().filter(this::isVisible).toList();
    }

    /** Whether the name is {@linkplain #visible(List) visible}. */
    public boolean isVisible(String lockName) {
        return prefixes.isEmpty() || prefixes.stream().anyMatch(new LockName(lockName)::conflictsWith);
    }

    /** The same refusal, with only those names of the leases in the way that the caller may see. */
    public RefusedException visible(RefusedException refusal) {
        List<LeaseInfo> holders = refusal.holders();
        return holders == null
                ? refusal
                : RefusedException.lockHeld(
                        refusal.getMessage(),
                        holders.stream().map(this::visible).toList());
    }
}

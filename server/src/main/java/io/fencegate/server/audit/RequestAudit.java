package io.fencegate.server.audit;

import static io.fencegate.protocol.ProblemCode.FORBIDDEN;
import static io.fencegate.protocol.ProblemCode.UNAUTHORIZED;

import io.fencegate.common.Audit;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.web.Route;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Makes the audit lines of one request. */
public final class RequestAudit implements Audit {
    /** A stranger can send a long URL, and messages repeat what was sent. */
    private static final int MAX_CHARS = 1500;

    private final AuditLog log;
    private final Request request;
    private final Route route;
    private final String client;
    private volatile @Nullable String key;
    private volatile @Nullable String path;
    private volatile boolean failureRecorded;

    /** Its fields are described in {@code docs/history.md}. */
    record Line(
            int format,
            Instant at,
            String outcome,
            @Nullable String action,
            @Nullable String path,
            @Nullable String url,
            @Nullable String source,
            @Nullable String key,
            @Nullable String owner,
            @Nullable Long number,
            @Nullable String code,
            @Nullable Long fence,
            @Nullable String detail,
            String request,
            String client) {
        static final int FORMAT = 1;
    }

    public RequestAudit(AuditLog log, Request request, Route route) {
        this.log = log;
        this.request = request;
        this.route = route;
        this.client = String.valueOf(Request.getRemoteAddr(request));
    }

    @Override
    public void comesFrom(String name) {
        key = name;
    }

    @Override
    public void concerns(FilePath file) {
        path = file.value();
    }

    @Override
    public void record(Entry entry) {
        if (entry.failure() != null) {
            failureRecorded = true;
        }
        write(entry, entry.path(), entry.failure());
    }

    /** Records a change that failed before the rules saw it, and any request that was denied access. */
    public void failed(ProblemException problem) {
        boolean wanted = route.kind() == Route.Kind.CHANGES_FILES || problem.is(UNAUTHORIZED, FORBIDDEN);
        if (wanted && !failureRecorded) {
            write(null, path, problem);
        }
    }

    private void write(@Nullable Entry entry, @Nullable String about, @Nullable ProblemException failure) {
        String outcome = failure instanceof CommitUnknownException
                ? "unknown"
                : failure != null ? "refused" : entry != null && entry.changed() ? "applied" : "unchanged";
        log.write(new Line(
                Line.FORMAT,
                Instant.now().truncatedTo(ChronoUnit.MILLIS),
                outcome,
                entry == null ? null : entry.action(),
                about,
                // Never the query, which can hold a signature.
                about == null ? cut(String.valueOf(request.getHttpURI().getPath())) : null,
                entry == null || entry.source() == null ? null : cut(entry.source()),
                key,
                entry == null ? null : entry.owner(),
                entry == null ? null : entry.number(),
                failure == null ? null : failure.code().code(),
                failure instanceof RefusedException refusal ? refusal.fence() : null,
                failure == null ? null : cut(failure.getMessage()),
                route.name(),
                client));
    }

    private static String cut(String text) {
        return text.length() <= MAX_CHARS ? text : text.substring(0, MAX_CHARS) + "...";
    }
}

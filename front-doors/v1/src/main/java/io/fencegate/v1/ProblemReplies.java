package io.fencegate.v1;

import static io.fencegate.protocol.ProblemCode.BAD_DIGEST;
import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.BAD_TOKEN;
import static io.fencegate.protocol.ProblemCode.DAMAGED;
import static io.fencegate.protocol.ProblemCode.EDIT_FAILED;
import static io.fencegate.protocol.ProblemCode.FORBIDDEN;
import static io.fencegate.protocol.ProblemCode.INTERNAL_ERROR;
import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.LOCK_HELD;
import static io.fencegate.protocol.ProblemCode.METHOD_NOT_ALLOWED;
import static io.fencegate.protocol.ProblemCode.NOT_COVERED;
import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static io.fencegate.protocol.ProblemCode.PATH_CONFLICT;
import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;
import static io.fencegate.protocol.ProblemCode.RANGE_NOT_SATISFIABLE;
import static io.fencegate.protocol.ProblemCode.READ_ONLY_LEASE;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.STORAGE_FULL;
import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static io.fencegate.protocol.ProblemCode.TOKEN_REQUIRED;
import static io.fencegate.protocol.ProblemCode.TOO_LARGE;
import static io.fencegate.protocol.ProblemCode.UNAUTHORIZED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.protocol.ProblemCode.UNKNOWN_ROUTE;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;

import io.fencegate.protocol.Headers;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.Problem;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Urls;
import io.fencegate.web.Reply;
import java.util.List;
import org.eclipse.jetty.server.Request;

/** Renders failures as RFC 9457 says. */
public final class ProblemReplies {
    private static final int DETAIL_CHARS = 400;

    private ProblemReplies() {}

    /** The answer to a request that has failed. */
    public static Reply of(Request request, ProblemException failure) {
        Problem problem = bodyOf(failure);
        String detail = problem.detail();
        Reply reply = Reply.of(problem.status(), Problem.MEDIA_TYPE, Json.bytes(problem))
                .header(Headers.PROBLEM, problem.code())
                .header("Retry-After", failure.is(UNAVAILABLE) ? "1" : null)
                .header("WWW-Authenticate", failure.is(UNAUTHORIZED) ? "Bearer" : null);
        return "HEAD".equals(request.getMethod())
                ? reply.header(
                        Headers.DETAIL, Urls.encode(detail.substring(0, Math.min(detail.length(), DETAIL_CHARS))))
                : reply;
    }

    static Problem bodyOf(ProblemException failure) {
        Long fence = failure instanceof RefusedException refusal ? refusal.fence() : null;
        List<LeaseInfo> holders = failure instanceof RefusedException refusal ? refusal.holders() : null;
        String code = failure.code().code();
        return new Problem(code.replace('-', ' '), status(failure.code()), code, failure.getMessage(), fence, holders);
    }

    private static int status(ProblemCode code) {
        return switch (code) {
            case BAD_REQUEST, BAD_PATH, BAD_TOKEN, BAD_DIGEST -> 400;
            case UNAUTHORIZED -> 401;
            case FORBIDDEN, NOT_COVERED, READ_ONLY_LEASE -> 403;
            case NOT_FOUND, UNKNOWN_ROUTE -> 404;
            case METHOD_NOT_ALLOWED -> 405;
            case STALE_TOKEN, LEASE_ENDED, LOCK_HELD, WRITE_CONFLICT, PATH_CONFLICT -> 409;
            case PRECONDITION_FAILED -> 412;
            case TOO_LARGE -> 413;
            case RANGE_NOT_SATISFIABLE -> 416;
            case EDIT_FAILED -> 422;
            // Not 500 or 507: many clients and proxies retry every status from 500 up.
            case STORE_REFUSED, STORAGE_FULL, DAMAGED -> 424;
            case TOKEN_REQUIRED -> 428;
            case INTERNAL_ERROR -> 500;
            case UNAVAILABLE -> 503;
            case OUTCOME_UNKNOWN -> 504;
        };
    }
}

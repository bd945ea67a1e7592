package io.fencegate.server.http;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.INTERNAL_ERROR;
import static io.fencegate.protocol.ProblemCode.METHOD_NOT_ALLOWED;
import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static io.fencegate.protocol.ProblemCode.TOO_LARGE;
import static io.fencegate.protocol.ProblemCode.UNAUTHORIZED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.internal.Threads;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.DamagedStateException;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.Problem;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Text;
import io.fencegate.protocol.internal.Urls;
import io.fencegate.server.resilience.Metrics;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.router.Endpoint;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one place where failures become responses, metrics and log lines. */
public final class Problems {
    private static final Logger LOG = LoggerFactory.getLogger(Problems.class);
    private static final String FILES = "/v1/files/";
    private static final int DETAIL_CHARS = 400;

    private final Metrics metrics;

    public Problems(Metrics metrics) {
        this.metrics = metrics;
    }

    public void addTo(JavalinConfig config) {
        config.routes.exception(Exception.class, (failure, context) -> answer(context, failure));
        config.routes.exception(
                HttpResponseException.class, (failure, context) -> answer(context, unrouted(failure, context)));
        config.requestLogger.http((context, millis) -> {
            Endpoint route = context.endpoints().lastHttpEndpoint();
            metrics.served(route == null ? "none" : route.method.name() + " " + route.path, context.statusCode(), (long)
                    (millis * 1e6));
        });
    }

    private static ProblemException unrouted(HttpResponseException failure, Context context) {
        if (failure.getStatus() == Statuses.of(METHOD_NOT_ALLOWED)) {
            context.header("Allow", String.join(", ", failure.getDetails().values()));
            return METHOD_NOT_ALLOWED.because(
                    "This URL does not take %s.", context.req().getMethod());
        }
        return ProblemCode.UNKNOWN_ROUTE.because(
                "There is no such route here. Leases are at /v1/leases of a lock service, and files at /v1/files of a gateway.");
    }

    private void answer(Context context, Throwable thrown) {
        ServletContextRequest request = ServletContextRequest.getServletContextRequest(context.req());
        Problem problem = render(report(request, thrown));
        if (context.res().isCommitted()) {
            // Part of a file has gone out. Only a broken connection tells the client that it is not whole.
            request.getServletChannel().abort(thrown);
            return;
        }

        context.res().resetBuffer();
        context.res().setContentLengthLong(-1);
        HttpFields.Mutable headers =
                request.getServletContextResponse().getWrapped().getHeaders();
        // A download that fails early has set the file's headers already.
        List.of("ETag", "Last-Modified", "Vary").forEach(headers::remove);
        Stream.of(ContentHeader.values()).map(ContentHeader::headerName).forEach(headers::remove);
        headers.getFieldNamesCollection().stream()
                .filter(name -> name.startsWith(Headers.META_PREFIX))
                .forEach(headers::remove);
        headers.put("Cache-Control", ContentHeader.DEFAULT_CACHE_CONTROL);
        describe(problem, request, headers);
        context.status(problem.status()).result(Json.bytes(problem));
    }

    /** For what fails before it reaches a route. */
    public Request.Handler forJetty() {
        return (request, response, callback) -> {
            Throwable cause =
                    request.getAttribute(ErrorHandler.ERROR_EXCEPTION) instanceof Throwable thrown ? thrown : null;
            Problem problem = render(report(
                    request,
                    cause instanceof ProblemException ? cause : rejected(request, response.getStatus(), cause)));
            response.setStatus(problem.status());
            describe(problem, request, response.getHeaders());
            response.write(true, ByteBuffer.wrap(Json.bytes(problem)), callback);
            return true;
        };
    }

    private static Throwable rejected(Request request, int status, @Nullable Throwable cause) {
        if (status == 414 || status == 431) {
            return (status == 414 ? BAD_PATH : TOO_LARGE)
                    .because(
                            "The URL and headers may have at most 16 KiB together, and a path %d bytes.",
                            Limits.PATH_BYTES);
        }
        if (status == 500) {
            return requireNonNullElse(cause, new IllegalStateException("Jetty answered 500"));
        }
        if ("/badMessage".equals(request.getHttpURI().getPath())
                && cause != null
                && cause.getCause() instanceof IllegalArgumentException) {
            return BAD_PATH.because(
                    "The URL has a control character, a dot segment, or a %% without two hex digits. Write a percent sign as %%25.");
        }
        return BAD_REQUEST.because(
                "The request is not valid HTTP, or did not arrive whole. Write a space in a URL as %%20.");
    }

    private ProblemException report(Request request, Throwable thrown) {
        Throwable failure = Threads.unwrapped(thrown);
        String target =
                Text.oneLine(request.getMethod() + " " + request.getHttpURI().getPath());
        boolean write = target.contains(" " + FILES) && !target.startsWith("GET ") && !target.startsWith("HEAD ");
        ProblemException problem;
        if (failure instanceof ProblemException known) {
            problem = known;
        } else {
            LOG.error("{} failed unexpectedly", target, failure);
            // A bug can strike after the commit, too.
            problem = (write ? OUTCOME_UNKNOWN : INTERNAL_ERROR)
                    .because("The server failed unexpectedly. Its log says why.");
        }
        if (!problem.is(NOT_FOUND)) {
            metrics.refused(problem.code());
        }
        if (write || problem instanceof StoreRefusedException || problem instanceof DamagedStateException) {
            LOG.warn(
                    "{} {}: {}: {}",
                    problem instanceof CommitUnknownException ? "Unconfirmed" : "Refused",
                    target,
                    problem.code().code(),
                    Text.oneLine(problem.getMessage()));
        }
        return problem;
    }

    private static Problem render(ProblemException failure) {
        Long fence = failure instanceof RefusedException refusal ? refusal.fence() : null;
        List<LeaseInfo> holders = failure instanceof RefusedException refusal ? refusal.holders() : null;
        String code = failure.code().code();
        return new Problem(
                code.replace('-', ' '), Statuses.of(failure.code()), code, failure.getMessage(), fence, holders);
    }

    private static void describe(Problem problem, Request request, HttpFields.Mutable headers) {
        headers.put("Content-Type", Problem.MEDIA_TYPE).put(Headers.PROBLEM, problem.code());
        if ("HEAD".equals(request.getMethod())) {
            String detail = problem.detail();
            headers.put(Headers.DETAIL, Urls.encode(detail.substring(0, Math.min(detail.length(), DETAIL_CHARS))));
        }
        if (problem.status() == Statuses.of(UNAVAILABLE)) {
            headers.put("Retry-After", "1");
        } else if (problem.status() == Statuses.of(UNAUTHORIZED)) {
            headers.put("WWW-Authenticate", "Bearer");
        }
    }
}

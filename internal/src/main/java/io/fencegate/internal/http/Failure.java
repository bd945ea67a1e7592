package io.fencegate.internal.http;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.INTERNAL_ERROR;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.Headers;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.Problem;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Text;
import io.fencegate.protocol.internal.Urls;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Why one attempt at a {@link Call} failed.
 *
 * @param holders with {@code lock-held}, some of the leases in the way
 * @param retryAfter how long a proxy has asked its clients to stay away
 * @param cause null if a server answered
 */
public record Failure(
        ProblemCode code,
        String detail,
        List<LeaseInfo> holders,
        Duration retryAfter,
        @Nullable Throwable cause) {
    private static final Duration LONGEST_RETRY_AFTER = Duration.ofSeconds(30);

    private Failure(ProblemCode code, String detail, @Nullable Throwable cause) {
        this(code, detail, List.of(), Duration.ZERO, cause);
    }

    /** Whether another server may do better. */
    public boolean isOutage() {
        return code == UNAVAILABLE || code == INTERNAL_ERROR || code == OUTCOME_UNKNOWN;
    }

    static Failure of(Call call, URI server, Throwable noAnswer) {
        call.unanswered |= !(noAnswer instanceof ConnectException
                || noAnswer instanceof HttpConnectTimeoutException
                || noAnswer instanceof SSLHandshakeException);
        String reason = noAnswer instanceof ConnectException || noAnswer instanceof UnknownHostException
                ? "cannot connect"
                : Text.rootMessage(noAnswer);
        return new Failure(UNAVAILABLE, "No answer from " + server.getAuthority() + ": " + reason, noAnswer);
    }

    /** The caller's own content could not be read. */
    static Failure of(UncheckedIOException unreadable) {
        return new Failure(BAD_REQUEST, Text.rootMessage(unreadable), unreadable);
    }

    static Failure of(Call call, HttpResponse<byte[]> response) {
        return of(call, response.uri(), response.statusCode(), response.headers(), response.body());
    }

    static Failure of(Call call, URI server, int status, HttpHeaders headers, byte[] body) {
        ProblemCode code = headers.firstValue(Headers.PROBLEM)
                .flatMap(ProblemCode::fromCode)
                .orElse(null);
        if (code == null) {
            // Not from Fencegate: a proxy's error says nothing of what became of the request.
            call.unanswered |= status >= 500;
            String detail = server.getAuthority() + " answered " + status + ", and not as Fencegate does.";
            Duration wait =
                    headers.firstValue("Retry-After").map(Failure::retryAfter).orElse(Duration.ZERO);
            return new Failure(
                    status < 500 && status != 429 ? BAD_REQUEST : UNAVAILABLE, detail, List.of(), wait, null);
        }
        call.unanswered |= code == OUTCOME_UNKNOWN;
        if (body.length == 0) {
            String bare = "The server answered " + code.code() + " for " + call.target + ".";
            Optional<String> detail = headers.firstValue(Headers.DETAIL).map(Urls::decode);
            return new Failure(code, detail.orElse(bare), null);
        }
        Problem problem = Json.read(body, Problem.class);
        return new Failure(
                code, problem.detail(), requireNonNullElse(problem.holders(), List.of()), Duration.ZERO, null);
    }

    /** The header is a number of seconds, or a date. */
    private static Duration retryAfter(String header) {
        try {
            Duration asked = header.matches("[0-9]{1,9}")
                    ? Duration.ofSeconds(Long.parseLong(header))
                    : Duration.between(
                            Instant.now(), DateTimeFormatter.RFC_1123_DATE_TIME.parse(header, Instant::from));
            return Collections.min(List.of(asked, LONGEST_RETRY_AFTER));
        } catch (DateTimeParseException neither) {
            return Duration.ZERO;
        }
    }
}

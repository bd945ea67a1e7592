package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.internal.http.BoundedBody;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.Problem;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Text;
import io.fencegate.protocol.internal.Urls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Sends calls, with failover and retries, and turns every failure into the exception that is true of it. */
final class Transport {
    private static final Duration LONGEST_RETRY_AFTER = Duration.ofSeconds(30);

    /** Does its work on whichever thread is at hand, which halves the cost of a small request. Nothing on it may block. */
    private final HttpClient http;

    /** For bodies that come from the caller's streams, which may block. */
    private final HttpClient streaming;

    private final Endpoints gateways;
    private final Endpoints lockServices;
    private final @Nullable String apiKey;
    final RetryPolicy retries;
    final Duration timeout;

    Transport(
            HttpClient.Builder http,
            Endpoints gateways,
            Endpoints lockServices,
            @Nullable String apiKey,
            RetryPolicy retries,
            Duration timeout) {
        this.streaming = http.build();
        this.http = http.executor(Runnable::run).build();
        this.gateways = gateways;
        this.lockServices = lockServices;
        this.apiKey = apiKey;
        this.retries = retries;
        this.timeout = timeout;
    }

    /** One attempt at each lock service. */
    RetryPolicy oneRound() {
        return new RetryPolicy(lockServices.size(), Duration.ZERO, Duration.ZERO);
    }

    <T> T json(Call call, Class<T> type) {
        return Json.read(send(call).body(), type);
    }

    HttpResponse<byte[]> send(Call call) {
        return send(call, BoundedBody.within(requireNonNullElse(call.timeout, timeout)), body -> body);
    }

    HttpResponse<InputStream> stream(Call call) {
        return send(
                call,
                head -> head.statusCode() < 400
                        ? HttpResponse.BodySubscribers.ofInputStream()
                        : HttpResponse.BodySubscribers.mapping(
                                BoundedBody.within(timeout).apply(head), ByteArrayInputStream::new),
                body -> ((ByteArrayInputStream) body).readAllBytes());
    }

    private <T> HttpResponse<T> send(Call call, HttpResponse.BodyHandler<T> handler, Function<T, byte[]> errorBody) {
        Endpoints endpoints = call.isForLockService() ? lockServices : gateways;
        RetryPolicy policy = requireNonNullElse(call.retries, retries);
        Upload upload = call.content == null || call.content.bytes != null ? null : new Upload(call.content);
        try {
            for (int attempt = 1; ; attempt++) {
                call.attempts = attempt;
                URI base = endpoints.current();
                FencegateException failure;
                try {
                    HttpResponse<T> response = attempt(call, base, upload, handler);
                    if (response.statusCode() / 100 == 2) {
                        return response;
                    }
                    failure = failureOf(call, response, errorBody.apply(response.body()));
                } catch (IOException e) {
                    call.unanswered |= !(e instanceof ConnectException
                            || e instanceof HttpConnectTimeoutException
                            || e instanceof SSLHandshakeException);
                    failure = new UnavailableException(
                            "No answer from " + base.getAuthority() + ": "
                                    + (e instanceof ConnectException ? "cannot connect" : Text.rootMessage(e)),
                            e);
                }
                boolean serverFailed = failure.code() == UNAVAILABLE || failure.code() == OUTCOME_UNKNOWN;
                if (serverFailed) {
                    endpoints.failed(base);
                }
                // After an unanswered attempt, a conflict may be with that very attempt.
                boolean worthRetrying = serverFailed || (failure.code() == WRITE_CONFLICT && call.unanswered);
                if (!worthRetrying || attempt >= policy.maxAttempts() || (upload != null && upload.isSpent())) {
                    throw outcome(call, failure);
                }
                // A round without pauses is one try at each server, and the next server has not asked for any.
                long asked = (failure instanceof UnavailableException busy
                                && !policy.maxDelay().isZero())
                        ? busy.retryAfter.toMillis()
                        : 0;
                MILLISECONDS.sleep(Math.max(asked, policy.delayAfter(attempt).toMillis()));
            }
        } catch (InterruptedException e) {
            call.unanswered = true;
            throw outcome(call, FencegateException.interrupted(e));
        } catch (UncheckedIOException unreadableSource) {
            throw call.unanswered ? outcome(call, unreadableSource) : unreadableSource;
        }
    }

    private <T> HttpResponse<T> attempt(
            Call call, URI base, @Nullable Upload upload, HttpResponse.BodyHandler<T> handler)
            throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + call.target));
        call.headers.forEach(request::header);
        if (apiKey != null) {
            request.header("Authorization", "Bearer " + apiKey);
        }
        Duration patience = requireNonNullElse(call.timeout, timeout);
        if (upload != null) {
            return upload.send(streaming, request, call.method, handler, patience);
        }
        byte[] bytes = call.content == null ? null : call.content.bytes;
        // A large body gets a second more for each 64 KiB.
        request.timeout(patience.plusSeconds(bytes == null ? 0 : bytes.length >> 16));
        return http.send(
                request.method(call.method, bytes == null ? BodyPublishers.noBody() : BodyPublishers.ofByteArray(bytes))
                        .build(),
                handler);
    }

    private static FencegateException failureOf(Call call, HttpResponse<?> response, byte[] body) {
        Optional<ProblemCode> code =
                response.headers().firstValue(Headers.PROBLEM).flatMap(ProblemCode::fromCode);
        if (code.isEmpty()) {
            // Not from Fencegate: a proxy's error says nothing of what became of the request.
            String message = response.uri().getAuthority() + " answered " + response.statusCode()
                    + ", and not as Fencegate does.";
            call.unanswered |= response.statusCode() >= 500;
            if (response.statusCode() < 500 && response.statusCode() != 429) {
                return new FencegateException(BAD_REQUEST, message, null);
            }
            UnavailableException busy = new UnavailableException(message, null);
            busy.retryAfter = response.headers()
                    .firstValue("Retry-After")
                    .map(Transport::retryAfter)
                    .orElse(Duration.ZERO);
            return busy;
        }
        call.unanswered |= code.get() == OUTCOME_UNKNOWN;
        if (body.length == 0) {
            String detail = response.headers()
                    .firstValue(Headers.DETAIL)
                    .map(Urls::decode)
                    .orElse("The server answered " + code.get().code() + " for " + call.target + ".");
            return FencegateException.of(code.get(), detail, null);
        }
        Problem problem = Json.read(body, Problem.class);
        return FencegateException.of(code.get(), problem.detail(), problem.holders());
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

    /** A refusal speaks only for its own attempt. An earlier one that went unanswered may still have applied. */
    private static RuntimeException outcome(Call call, RuntimeException last) {
        return call.changesFile() && call.unanswered && !(last instanceof OutcomeUnknownException)
                ? new OutcomeUnknownException(
                        "The change may have applied: an attempt went unanswered. After that: " + last.getMessage(),
                        last)
                : last;
    }
}

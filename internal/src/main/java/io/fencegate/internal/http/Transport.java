package io.fencegate.internal.http;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.internal.Lazy;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Sends calls to Fencegate's servers, with failover. The client uses it, and so does a gateway whose lock service runs apart. */
public final class Transport {
    /** Decides about another attempt. */
    public interface Retries {
        /** How long to pause before it, or nothing to give up. */
        Optional<Duration> pauseAfter(Call call, Failure failure);
    }

    /** Where the servers are, the key that they ask for, and which failures make requests go to the next one. */
    public record Servers(
            Endpoints gateways,
            Endpoints lockServices,
            @Nullable String apiKey,
            Predicate<Failure> failsOver) {}

    /** One attempt at one server. */
    private interface Attempt<T> {
        T send(URI server) throws IOException, InterruptedException, Rejection;
    }

    /** A server has answered with an error. */
    private static final class Rejection extends Exception {
        private final transient Failure failure;

        Rejection(Failure failure) {
            super(null, null, false, false);
            this.failure = failure;
        }
    }

    private static final int ERROR_BYTES = 1 << 20;

    /** Does its work on whichever thread is at hand, which halves the cost of a small request. Nothing on it may block. */
    private final Supplier<HttpClient> http;

    /** For bodies that come from the caller's streams, which may block. */
    private final Supplier<HttpClient> streaming;

    private final @Nullable SSLSocketFactory tlsSockets;
    private final Duration connectTimeout;

    private final Servers servers;
    private final Duration timeout;
    private final Retries retries;
    private final BiFunction<Call, Failure, RuntimeException> exceptions;

    /**
     * @param tls null for the JVM's own settings
     * @param timeout how long one attempt may make no progress
     * @param exceptions gives what is thrown for a call whose last attempt has failed
     */
    public Transport(
            Servers servers,
            @Nullable SSLContext tls,
            Duration timeout,
            Retries retries,
            BiFunction<Call, Failure, RuntimeException> exceptions) {
        this.connectTimeout = Collections.min(List.of(timeout, Duration.ofSeconds(3)));
        Supplier<HttpClient.Builder> client = () -> {
            HttpClient.Builder builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(connectTimeout);
            return tls == null ? builder : builder.sslContext(tls);
        };
        // Making one takes longer than all the rest of a short command.
        this.streaming = Lazy.of(() -> client.get().build());
        this.http = Lazy.of(() -> client.get().executor(Runnable::run).build());
        this.tlsSockets = tls == null ? null : tls.getSocketFactory();
        this.servers = servers;
        this.timeout = timeout;
        this.retries = retries;
        this.exceptions = exceptions;
    }

    public Duration timeout() {
        return timeout;
    }

    public int lockServices() {
        return servers.lockServices().size();
    }

    public <T> T json(Call call, Class<T> type) {
        return Json.read(send(call).body(), type);
    }

    /** Gives a successful answer, with its whole body. */
    public HttpResponse<byte[]> send(Call call) {
        return send(call, BoundedBody.within(timeout(call)));
    }

    /**
     * As {@link #send}, but a larger body is left out. Bodies are collected on a thread that all requests share, which
     * must not run out of memory.
     */
    public HttpResponse<byte[]> sendUnlessLarger(long bytes, Call call) {
        return send(call, BoundedBody.unlessLarger(bytes, timeout(call)));
    }

    private HttpResponse<byte[]> send(Call call, HttpResponse.BodyHandler<byte[]> handler) {
        return retrying(call, server -> {
            HttpRequest.Builder request = request(call, server);
            HttpResponse<byte[]> response = call.upload == null
                    ? http.get().send(withBytes(call, request), handler)
                    : call.upload.send(streaming.get(), request, call.method, handler, timeout(call));
            if (response.statusCode() / 100 != 2) {
                throw new Rejection(Failure.of(call, response));
            }
            return response;
        });
    }

    /** Hands the successful answer to a GET to the reader as soon as its headers have arrived. If that fails, so has the attempt. */
    public <T> T download(Call call, Download.Reader<T> reader) {
        return retrying(call, server -> {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            Download answer = Download.start(
                    URI.create(server + call.target), headers(call), tlsSockets, connectTimeout, timeout(call));
            if (answer.status() / 100 != 2) {
                try (InputStream error = answer.body()) {
                    throw new Rejection(
                            Failure.of(call, server, answer.status(), answer.headers(), error.readNBytes(ERROR_BYTES)));
                }
            }
            return reader.read(answer);
        });
    }

    /** Makes one attempt, which holds no thread. */
    public <T> CompletableFuture<T> jsonAsync(Call call, Class<T> type) {
        URI server = endpoints(call).current();
        return http.get()
                .sendAsync(withBytes(call, request(call, server)), BoundedBody.within(timeout))
                .handle((response, thrown) -> {
                    Failure failure;
                    try {
                        if (thrown == null && response.statusCode() / 100 == 2) {
                            return Json.read(response.body(), type);
                        }
                        failure = thrown == null
                                ? Failure.of(call, response)
                                : Failure.of(call, server, Threads.unwrapped(thrown));
                    } catch (UncheckedIOException notJson) {
                        failure = Failure.of(call, server, notJson);
                    }
                    if (servers.failsOver().test(failure)) {
                        endpoints(call).failed(server);
                    }
                    throw exceptions.apply(call, failure);
                });
    }

    private <T> T retrying(Call call, Attempt<T> attempt) {
        while (true) {
            call.attempts++;
            URI server = endpoints(call).current();
            Failure failure;
            try {
                return attempt.send(server);
            } catch (Rejection e) {
                failure = e.failure;
            } catch (IOException e) {
                failure = Failure.of(call, server, e);
            } catch (UncheckedIOException e) {
                throw exceptions.apply(call, Failure.of(e));
            } catch (InterruptedException e) {
                throw exceptions.apply(call, Failure.of(call, server, e));
            }
            pauseOrGiveUp(call, server, failure);
        }
    }

    private void pauseOrGiveUp(Call call, URI server, Failure failure) {
        Optional<Duration> pause = requireNonNullElse(call.retries, retries)
                .pauseAfter(call, failure)
                .filter(wanted -> call.upload == null || !call.upload.isSpent());
        if (servers.failsOver().test(failure)) {
            endpoints(call).failed(server);
        }
        try {
            MILLISECONDS.sleep(
                    pause.orElseThrow(() -> exceptions.apply(call, failure)).toMillis());
        } catch (InterruptedException e) {
            throw exceptions.apply(call, Failure.of(call, server, e));
        }
    }

    public Duration timeout(Call call) {
        return requireNonNullElse(call.timeout, timeout);
    }

    private Endpoints endpoints(Call call) {
        return call.isForLockService() ? servers.lockServices() : servers.gateways();
    }

    private HttpRequest.Builder request(Call call, URI server) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server + call.target));
        headers(call).forEach(request::header);
        return request;
    }

    private Map<String, String> headers(Call call) {
        Map<String, String> headers = new HashMap<>(call.headers);
        if (servers.apiKey() != null) {
            headers.put("Authorization", "Bearer " + servers.apiKey());
        }
        return headers;
    }

    /** A large body gets a second more for each 64 KiB. */
    private HttpRequest withBytes(Call call, HttpRequest.Builder request) {
        return request.timeout(timeout(call).plusSeconds(call.bytes.length >> 16))
                .method(
                        call.method,
                        call.bytes.length == 0 ? BodyPublishers.noBody() : BodyPublishers.ofByteArray(call.bytes))
                .build();
    }
}

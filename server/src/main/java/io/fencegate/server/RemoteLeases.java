package io.fencegate.server;

import static io.fencegate.protocol.ProblemCode.DAMAGED;
import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.LOCK_HELD;
import static io.fencegate.protocol.ProblemCode.NOT_COVERED;
import static io.fencegate.protocol.ProblemCode.STORAGE_FULL;
import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.gateway.Leases;
import io.fencegate.internal.Threads;
import io.fencegate.internal.Tls;
import io.fencegate.internal.http.BoundedBody;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.Problem;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.TemporaryException;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Text;
import io.fencegate.server.resilience.HealthCheck;
import io.fencegate.server.resilience.ResiliencePolicy;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A lock service over HTTP. With several URLs, it moves on to the next when one does not answer. */
final class RemoteLeases implements Leases {
    private final HttpClient http;
    private final List<URI> urls;
    private final @Nullable String apiKey;
    private final Duration timeout;
    private final ResiliencePolicy policy;
    private volatile int preferred;

    RemoteLeases(Settings.RemoteLocks remote, Duration timeout, Function<Runnable, ResiliencePolicy> policyForPing) {
        HttpClient.Builder builder = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(timeout)
                .executor(Runnable::run);
        this.http = (remote.caFile() == null ? builder : builder.sslContext(Tls.trusting(remote.caFile()))).build();
        this.urls = remote.urls();
        this.apiKey = remote.apiKey();
        this.timeout = timeout;
        this.policy = policyForPing.apply(this::ping);
    }

    HealthCheck health() {
        return policy.health();
    }

    @Override
    public LeaseInfo check(Token token, FilePath path) {
        return Json.read(call("Check", "leases/check", token, new LeaseRequests.Check(path.value())), LeaseInfo.class);
    }

    @Override
    public void repair(long fence) {
        call("Floor", "leases/floor", null, new LeaseRequests.Floor(fence, true));
    }

    @Override
    public void noteRefusal(Event.Refusal refusal) {
        call("NoteRefusal", "events", null, refusal);
    }

    @Override
    public CompletableFuture<Token> acquire(LeaseRequests.Acquire request) {
        if (policy.isOpen()) {
            repair(0);
        }
        int index = preferred;
        HttpRequest wait =
                request(index, "leases", null, request, timeout.plusMillis(requireNonNullElse(request.waitMs(), 0L)));
        return http.sendAsync(wait, BoundedBody.within(timeout))
                .thenApply(
                        response -> Json.read(bodyOf(response), LeaseInfo.class).ownToken())
                .exceptionally(thrown -> {
                    throw failed(index, thrown);
                });
    }

    @Override
    public void renew(Token token) {
        call("Renew", "leases/renew", token, Map.of());
    }

    @Override
    public void release(Token token) {
        call("Release", "leases/release", token, Map.of());
    }

    /** A floor of zero changes nothing, and proves that the service is up and that the gateway's key is an admin's. */
    void ping() {
        send("leases/floor", null, new LeaseRequests.Floor(0L, null));
    }

    private byte[] call(String operation, String route, @Nullable Token token, Object body) {
        return policy.call(operation, () -> send(route, token, body));
    }

    private byte[] send(String route, @Nullable Token token, Object body) {
        for (int attempt = 1; ; attempt++) {
            int index = preferred;
            try {
                return bodyOf(http.send(request(index, route, token, body, timeout), BoundedBody.within(timeout)));
            } catch (IOException | ProblemException e) {
                ProblemException failure = failed(index, e);
                // A quick failure may be no more than a pooled connection that was just closed.
                int attempts = urls.size() + (e instanceof IOException && !(e instanceof HttpTimeoutException) ? 1 : 0);
                if (!(failure instanceof TemporaryException) || attempt >= attempts) {
                    throw failure;
                }
            } catch (InterruptedException e) {
                throw Threads.interrupted(e);
            }
        }
    }

    private HttpRequest request(int index, String route, @Nullable Token token, Object body, Duration patience) {
        HttpRequest.Builder request = HttpRequest.newBuilder(urls.get(index).resolve("v1/" + route))
                .POST(BodyPublishers.ofByteArray(Json.bytes(body)))
                .timeout(patience);
        if (token != null) {
            request.header(Headers.FENCING_TOKEN, token.text());
        }
        if (apiKey != null) {
            request.header("Authorization", "Bearer " + apiKey);
        }
        return request.build();
    }

    private ProblemException failed(int index, Throwable thrown) {
        Throwable cause = Threads.unwrapped(thrown);
        ProblemException failure = cause instanceof ProblemException problem
                ? problem
                : cannotAsk(cause instanceof ConnectException ? "cannot connect" : Text.rootMessage(cause))
                        .causedBy(cause);
        if (failure instanceof TemporaryException) {
            preferred = (index + 1) % urls.size();
        }
        return failure;
    }

    /** Passes on verdicts on a lease, and the lease store's final failures. A refusal of the gateway's own key is not the client's fault. */
    private static byte[] bodyOf(HttpResponse<byte[]> response) {
        if (response.statusCode() / 100 == 2) {
            return response.body();
        }
        ProblemCode code = response.headers()
                .firstValue(Headers.PROBLEM)
                .flatMap(ProblemCode::fromCode)
                .orElseThrow(() -> cannotAsk("it answered " + response.statusCode()));
        Problem problem = Json.read(response.body(), Problem.class);
        throw switch (code) {
            case LOCK_HELD ->
                RefusedException.lockHeld(problem.detail(), requireNonNullElse(problem.holders(), List.of()));
            case LEASE_ENDED, NOT_COVERED, STORE_REFUSED, STORAGE_FULL, DAMAGED -> code.because("%s", problem.detail());
            default -> cannotAsk(problem.detail());
        };
    }

    private static ProblemException cannotAsk(String reason) {
        return UNAVAILABLE.because("The lock service cannot be asked: %s", reason);
    }
}

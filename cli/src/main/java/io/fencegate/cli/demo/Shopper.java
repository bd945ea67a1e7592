package io.fencegate.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.Headers;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client of the demo. It adds its item to a shared list under a lock, through Fencegate or straight to the file. */
final class Shopper {
    static final long TTL_MS = 1000;

    private static final Duration TIMEOUT = Duration.ofSeconds(15);

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final URI server;
    private final Path file;
    private final boolean fenced;

    Shopper(URI server, Path file, boolean fenced) {
        this.server = server;
        this.file = file;
        this.fenced = fenced;
    }

    /** The process that gets frozen. It reports each step, and waits for a byte of input before it writes. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        new Shopper(URI.create(arguments[0]), Path.of(arguments[1]), Boolean.parseBoolean(arguments[2]))
                .add("apples", TTL_MS, System.out::println, System.in);
    }

    void add(String item, long ttlMs, Consumer<String> report, InputStream goAhead)
            throws IOException, InterruptedException {
        String name = String.valueOf(file.getFileName());
        var acquire = new LeaseRequests.Acquire(
                List.of(name), TIMEOUT.toMillis(), TIMEOUT.toMillis(), null, null, null, null, null);
        Token token = Json.read(send("POST", "leases", null, Json.text(acquire)).body(), LeaseInfo.class)
                .ownToken();
        report.accept("gets the lock, with token " + token);

        String list =
                fenced ? new String(send("GET", "files/" + name, token, "").body(), UTF_8) : Files.readString(file);
        // The lease is made short only now, so that a slow machine does not use it up before the read.
        send("POST", "leases/renew", token, Json.text(new LeaseRequests.Renew(ttlMs)));
        report.accept("reads [" + list + "]");

        goAhead.read();
        String longer = list + ", " + item;
        if (fenced) {
            HttpResponse<byte[]> answer = send("PUT", "files/" + name, token, longer);
            report.accept("writes [" + longer + "]: " + answer.statusCode() + " "
                    + answer.headers().firstValue(Headers.PROBLEM).orElse("OK"));
        } else {
            Files.writeString(file, longer);
            report.accept("writes [" + longer + "]: done");
        }
    }

    private HttpResponse<byte[]> send(String method, String route, @Nullable Token token, String body)
            throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(server.resolve("/v1/" + route))
                .method(method, BodyPublishers.ofString(body))
                .timeout(TIMEOUT.multipliedBy(2));
        return http.send(
                (token == null ? request : request.header(Headers.FENCING_TOKEN, token.text())).build(),
                BodyHandlers.ofByteArray());
    }
}

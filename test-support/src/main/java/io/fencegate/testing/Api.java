package io.fencegate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** Plain HTTP calls to a Fencegate, with no retries and none of the product's own code. */
public record Api(URI base) {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();
    private static final ObjectMapper JSON = new JsonMapper();

    public static final String TOKEN = "Fencing-Token";

    /** A response. */
    public record Answer(HttpResponse<byte[]> response) {
        public int status() {
            return response.statusCode();
        }

        public String text() {
            return new String(response.body(), UTF_8);
        }

        public JsonNode json() {
            return Scratch.unchecked(() -> JSON.readTree(response.body()));
        }

        /** The header, or the empty text. */
        public String header(String name) {
            return response.headers().firstValue(name).orElse("");
        }

        /** The status and, for a problem, its code: {@code "200"}, {@code "409 stale-token"} or {@code "404 NoSuchKey"}. */
        public String outcome() {
            if (!header("x-amz-error-code").isEmpty()) {
                return status() + " " + header("x-amz-error-code");
            }
            boolean problem = header("Content-Type").equals("application/problem+json") && response.body().length > 0;
            return status() + (problem ? " " + json().get("code").asText() : "");
        }

        /** The texts of the XML elements with this name, as they were sent. */
        public List<String> elements(String name) {
            return Pattern.compile("<" + name + ">([^<]*)<")
                    .matcher(text())
                    .results()
                    .map(found -> found.group(1))
                    .toList();
        }

        public Answer expect(int status) {
            if (status() != status) {
                throw new AssertionError("Expected " + status + " but got " + status() + " " + text());
            }
            return this;
        }
    }

    public static long number(String token) {
        return Long.parseLong(token.substring(0, token.indexOf('.')));
    }

    public static String file(String path) {
        return "/v1/files/" + URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
    }

    /** Headers are names and values in turn. */
    public HttpRequest.Builder request(String method, String target, BodyPublisher body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + target))
                .method(method, body)
                .timeout(Duration.ofSeconds(90));
        return headers.length == 0 ? request : request.headers(headers);
    }

    public CompletableFuture<Answer> start(HttpRequest.Builder request) {
        return HTTP.sendAsync(request.build(), BodyHandlers.ofByteArray()).thenApply(Answer::new);
    }

    public CompletableFuture<Answer> start(String method, String target, String body, String... headers) {
        return start(request(method, target, BodyPublishers.ofString(body), headers));
    }

    public Answer send(HttpRequest.Builder request) {
        return new Answer(Scratch.unchecked(() -> HTTP.send(request.build(), BodyHandlers.ofByteArray())));
    }

    public Answer send(String method, String target, String body, String... headers) {
        return send(request(method, target, BodyPublishers.ofString(body), headers));
    }

    public Answer get(String target, String... headers) {
        return send("GET", target, "", headers);
    }

    /** The body may have single quotes in place of double ones. */
    public Answer post(String target, String json, String... headers) {
        return send("POST", target, json.replace('\'', '"'), headers);
    }

    public Answer acquire(String name, long ttlMs, long waitMs) {
        return send(
                "POST",
                "/v1/leases",
                JSON.valueToTree(Map.of("names", List.of(name), "ttlMs", ttlMs, "waitMs", waitMs))
                        .toString());
    }

    /** Waits for the lease, and gives its token. */
    public String lock(String name, long ttlMs) {
        return acquire(name, ttlMs, 30_000).expect(201).json().get("token").asText();
    }

    public String lock(String name) {
        return lock(name, 120_000);
    }

    public Answer release(String token) {
        return post("/v1/leases/release", "", TOKEN, token);
    }

    public void revoke(String token) {
        post("/v1/leases/revoke", "{'number': " + number(token) + "}").expect(204);
    }

    public Answer read(String path, String token) {
        return get(file(path), TOKEN, token);
    }

    public Answer put(String path, String token, String text, String... headers) {
        return send(request("PUT", file(path), BodyPublishers.ofString(text), headers)
                .header(TOKEN, token));
    }

    public Answer delete(String path, String token, String... headers) {
        return send(
                request("DELETE", file(path), BodyPublishers.noBody(), headers).header(TOKEN, token));
    }
}

package io.fencegate.client;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Urls;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One request, which can be sent to any endpoint and any number of times. */
final class Call {
    final String method;
    final String target;
    final Map<String, String> headers = new HashMap<>();

    @Nullable
    Content content;

    @Nullable
    Duration timeout;

    @Nullable
    RetryPolicy retries;

    /** Set once an attempt may have been carried out without our hearing of it. */
    boolean unanswered;

    int attempts;

    Call(String method, String target) {
        this.method = method;
        this.target = target;
    }

    static Call post(String route, Object json) {
        return new Call("POST", route).body(Content.of(Json.bytes(json)).withType("application/json"));
    }

    static Call onFile(String method, String path, String query) {
        return new Call(
                method,
                "files/"
                        + Urls.encode(FencegateException.validated(() -> new FilePath(path))
                                .value()) + query);
    }

    boolean isForLockService() {
        return target.startsWith("leases") || target.startsWith("events");
    }

    boolean changesFile() {
        return !isForLockService() && !method.equals("GET") && !method.equals("HEAD");
    }

    Call header(String name, @Nullable String value) {
        if (value != null) {
            headers.put(name, value);
        }
        return this;
    }

    Call token(@Nullable Token token) {
        return header(Headers.FENCING_TOKEN, token == null ? null : token.text());
    }

    Call body(Content body) {
        content = body;
        headers.putAll(body.headers);
        return this;
    }

    Call timeout(Duration limit) {
        timeout = limit;
        return this;
    }

    Call retries(RetryPolicy policy) {
        retries = policy;
        return this;
    }
}

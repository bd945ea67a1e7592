package io.fencegate.internal.http;

import io.fencegate.protocol.Headers;
import io.fencegate.protocol.LeaseDigest;
import io.fencegate.protocol.LeaseRef;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Json;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One request under {@code /v1}, which can be sent to any server and any number of times. */
public final class Call {
    final String method;
    final String target;
    final Map<String, String> headers = new HashMap<>();
    byte[] bytes = {};

    @Nullable
    Upload upload;

    @Nullable
    Duration timeout;

    Transport.@Nullable Retries retries;
    boolean unanswered;
    int attempts;

    /** The target follows {@code /v1/}, and is encoded already. */
    public Call(String method, String target) {
        this.method = method;
        this.target = target;
    }

    public static Call post(String target, Object json) {
        return new Call("POST", target)
                .header("Content-Type", "application/json")
                .body(Json.bytes(json));
    }

    /** Null sets nothing. */
    public Call header(String name, @Nullable String value) {
        if (value != null) {
            headers.put(name, value);
        }
        return this;
    }

    public Call token(@Nullable LeaseRef lease) {
        return lease instanceof LeaseDigest digest
                ? header(Headers.LEASE_DIGEST, digest.text())
                : header(Headers.FENCING_TOKEN, lease instanceof Token token ? token.text() : null);
    }

    public Call body(byte[] body) {
        bytes = body;
        return this;
    }

    public Call body(Upload body) {
        upload = body;
        return this;
    }

    /** For each attempt, in place of the transport's own. */
    public Call timeout(Duration limit) {
        timeout = limit;
        return this;
    }

    /** In place of the transport's own. */
    public Call retries(Transport.Retries rule) {
        retries = rule;
        return this;
    }

    public int bodyBytes() {
        return bytes.length;
    }

    /** Notes that it was also sent in another way, with no clear answer. That uses up none of its retries. */
    public void noteLostAttempt() {
        unanswered = true;
    }

    /** How often it has been sent. */
    public int attempts() {
        return attempts;
    }

    /** Whether an attempt may have been carried out without our hearing of it. */
    public boolean wentUnanswered() {
        return unanswered;
    }

    public boolean changesFile() {
        return target.startsWith("files") ? !method.equals("GET") && !method.equals("HEAD") : method.equals("PUT");
    }

    boolean isForLockService() {
        return target.startsWith("leases") || target.startsWith("events") || target.startsWith("intents");
    }
}

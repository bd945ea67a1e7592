package io.fencegate.web;

import io.fencegate.protocol.internal.Json;
import io.fencegate.storage.Body;
import org.eclipse.jetty.http.HttpFields;
import org.jspecify.annotations.Nullable;

/** An answer that the server is yet to send. It closes a streamed body, whose length must be known. */
public record Reply(int status, HttpFields.Mutable headers, Body body) {
    /** An answer without a body. */
    public static Reply empty(int status) {
        return new Reply(status, HttpFields.build(), new Body.Bytes(new byte[0]));
    }

    /** An answer with these bytes. */
    public static Reply of(int status, String contentType, byte[] body) {
        return new Reply(status, HttpFields.build(), new Body.Bytes(body)).header("Content-Type", contentType);
    }

    /** An answer with the value as JSON. */
    public static Reply json(int status, Object value) {
        return of(status, "application/json", Json.bytes(value));
    }

    /** Sets the header, in place of any that the server would send. Null sets nothing. */
    public Reply header(String name, @Nullable String value) {
        if (value != null) {
            headers.put(name, value);
        }
        return this;
    }
}

package io.fencegate.web;

import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.storage.Body;
import java.util.Collection;
import java.util.List;
import org.eclipse.jetty.http.HttpFields;
import org.jspecify.annotations.Nullable;

/**
 * An answer that the server is yet to send. It closes a streamed body, whose length must be known.
 *
 * @param failedCalls the failures that the answer to a batch holds. The server reports each as it does a request's.
 */
public record Reply(int status, HttpFields.Mutable headers, Body body, List<ProblemException> failedCalls) {
    /** An answer that holds no failed calls. */
    public Reply(int status, HttpFields.Mutable headers, Body body) {
        this(status, headers, body, List.of());
    }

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

    /** The same answer, which holds these failures. */
    public Reply withFailedCalls(Collection<ProblemException> failures) {
        return new Reply(status, headers, body, List.copyOf(failures));
    }

    /** Sets the header, in place of any that the server would send. Null sets nothing. */
    public Reply header(String name, @Nullable String value) {
        if (value != null) {
            headers.put(name, value);
        }
        return this;
    }
}

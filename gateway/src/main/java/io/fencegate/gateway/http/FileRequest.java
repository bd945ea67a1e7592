package io.fencegate.gateway.http;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Caller;
import io.fencegate.common.Caller.Role;
import io.fencegate.common.MemoryBudget;
import io.fencegate.common.Query;
import io.fencegate.gateway.ByteRange;
import io.fencegate.gateway.ExpectedDigest;
import io.fencegate.gateway.Preconditions;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Urls;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a request to the gateway. */
final class FileRequest {
    private final Context context;

    FileRequest(Context context) {
        this.context = context;
    }

    Caller caller() {
        return requireNonNull(context.attribute(Caller.ATTRIBUTE));
    }

    MemoryBudget.Reservation memory() {
        return requireNonNull(context.attribute(MemoryBudget.ATTRIBUTE));
    }

    /** The path after the route's prefix, decoded once from the raw URL, and allowed for the caller. */
    FilePath path(String routePrefix, Role role) {
        FilePath path = new FilePath(Urls.decode(context.req().getRequestURI().substring(routePrefix.length())));
        caller().require(role, LockName.of(path));
        return path;
    }

    Query query(String... known) {
        return new Query(context.queryString(), known);
    }

    Token token() {
        return Token.required(header(Headers.FENCING_TOKEN));
    }

    @Nullable
    Token optionalToken() {
        return header(Headers.FENCING_TOKEN) == null ? null : token();
    }

    @Nullable
    String idempotencyKey() {
        String key = header(Headers.IDEMPOTENCY_KEY);
        if (key != null && key.isBlank()) {
            throw BAD_REQUEST.because("The Idempotency-Key header is empty.");
        }
        return key;
    }

    Preconditions conditions() {
        return new Preconditions(
                header("If-Match"), header("If-None-Match"), date("If-Unmodified-Since"), date("If-Modified-Since"));
    }

    @Nullable
    ByteRange range() {
        return ByteRange.parse(header("Range"), header("If-Range")).orElse(null);
    }

    String contentType() {
        return requireNonNullElse(header("Content-Type"), "");
    }

    AttributeChanges attributeChanges() {
        if (header("Content-Range") != null) {
            throw BAD_REQUEST.because("A write replaces the whole file, so it cannot have a Content-Range.");
        }
        Map<ContentHeader, String> headers = new EnumMap<>(ContentHeader.class);
        for (ContentHeader header : ContentHeader.values()) {
            storable(header.headerName()).ifPresent(value -> headers.put(header, value));
        }
        // A browser adds this pair by itself to every conditional request. It speaks of the request, not of the file.
        if ("no-cache".equals(header("Pragma"))) {
            headers.remove(ContentHeader.CACHE_CONTROL, "no-cache");
        }
        Map<String, String> metadata = new HashMap<>();
        for (String name : Collections.list(context.req().getHeaderNames())) {
            if (name.regionMatches(true, 0, Headers.META_PREFIX, 0, Headers.META_PREFIX.length())) {
                metadata.put(metadataName(name), storable(name).orElseThrow());
            }
        }
        return new AttributeChanges(headers, metadata);
    }

    private static String metadataName(String header) {
        String name = header.substring(Headers.META_PREFIX.length()).toLowerCase(Locale.ROOT);
        if (name.isEmpty() || name.length() > Limits.METADATA_NAME_CHARS || name.startsWith("fencegate-")) {
            throw BAD_REQUEST.because(
                    "The name after %s has 1 to %d characters, and does not start with 'fencegate-'.",
                    Headers.META_PREFIX, Limits.METADATA_NAME_CHARS);
        }
        return name;
    }

    /** -1 if the client did not say. */
    long length() {
        long declared = context.req().getContentLengthLong();
        return declared < 0 && header("Transfer-Encoding") == null ? 0 : declared;
    }

    /** The body, which fails with {@code bad-digest} if the request has a digest that it does not match. */
    Body body() {
        Body body = uncheckedBody();
        for (ExpectedDigest digest : DigestHeaders.parse(header("Content-MD5"), header("Content-Digest"))) {
            body = digest.check(body);
        }
        return body;
    }

    private Body uncheckedBody() {
        InputStream arriving = new ClientStream();
        try {
            return length() >= 0 && length() <= Limits.SMALL_BODY_BYTES
                    ? new Body.Bytes(arriving.readAllBytes())
                    : new Body.Streamed(arriving, length());
        } catch (IOException e) {
            throw cutOff(e);
        }
    }

    private @Nullable String header(String name) {
        List<String> values = Collections.list(context.req().getHeaders(name));
        return values.isEmpty() ? null : String.join(", ", values);
    }

    private Optional<String> storable(String name) {
        String value = header(name);
        if (value != null
                && (value.length() > Limits.HEADER_VALUE_CHARS || !value.chars().allMatch(c -> c >= ' ' && c <= '~'))) {
            throw BAD_REQUEST.because(
                    "%s may have at most %d characters, all printable ASCII.", name, Limits.HEADER_VALUE_CHARS);
        }
        return Optional.ofNullable(value);
    }

    private @Nullable Instant date(String name) {
        try {
            long millis = context.req().getDateHeader(name);
            return millis < 0 ? null : Instant.ofEpochMilli(millis);
        } catch (IllegalArgumentException ignoredAsRfc9110Says) {
            return null;
        }
    }

    private static ProblemException cutOff(IOException cause) {
        return BAD_REQUEST
                .because("The body did not arrive whole, or came too slowly. Nothing was written.")
                .causedBy(cause);
    }

    /** Keeps the client's failures apart from the store's own. It opens late, because opening sends 100 Continue. */
    private final class ClientStream extends InputStream {
        @Override
        public int read() {
            try {
                return context.req().getInputStream().read();
            } catch (IOException e) {
                throw cutOff(e);
            }
        }

        @Override
        public int read(byte[] buffer, int offset, int length) {
            try {
                return context.req().getInputStream().read(buffer, offset, length);
            } catch (IOException e) {
                throw cutOff(e);
            }
        }
    }
}

package io.fencegate.v1;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;

import io.fencegate.gateway.ExpectedDigest;
import io.fencegate.gateway.Preconditions;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.Limits;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.fencegate.web.ConditionHeaders;
import io.fencegate.web.Exchange;
import io.fencegate.web.StorableHeaders;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the headers of a request for a file. */
record FileHeaders(Exchange exchange) {

    @Nullable
    String idempotencyKey() {
        String key = exchange.header(Headers.IDEMPOTENCY_KEY);
        if (key != null && key.isBlank()) {
            throw BAD_REQUEST.because("The Idempotency-Key header is empty.");
        }
        return key;
    }

    @Nullable
    Long editMark() {
        String mark = exchange.header(Headers.EDIT_MARK);
        if (mark != null && (idempotencyKey() == null || !mark.matches("-1|[0-9]{1,18}"))) {
            throw BAD_REQUEST.because("%s is a whole number, and needs an Idempotency-Key.", Headers.EDIT_MARK);
        }
        return mark == null ? null : Long.valueOf(mark);
    }

    Preconditions conditions() {
        return new ConditionHeaders(exchange).conditions("");
    }

    AttributeChanges attributeChanges() {
        if (exchange.header("Content-Range") != null) {
            throw BAD_REQUEST.because("A write replaces the whole file, so it cannot have a Content-Range.");
        }
        Map<ContentHeader, String> headers = new EnumMap<>(ContentHeader.class);
        for (ContentHeader header : ContentHeader.values()) {
            storable(header.headerName()).ifPresent(value -> headers.put(header, value));
        }
        // A browser adds this pair by itself to every conditional request. It speaks of the request, not of the file.
        if ("no-cache".equals(exchange.header("Pragma"))) {
            headers.remove(ContentHeader.CACHE_CONTROL, "no-cache");
        }
        Map<String, String> metadata = new HashMap<>();
        for (String name : exchange.request().getHeaders().getFieldNamesCollection()) {
            if (name.regionMatches(true, 0, Headers.META_PREFIX, 0, Headers.META_PREFIX.length())) {
                metadata.put(
                        StorableHeaders.metadataName(Headers.META_PREFIX, name),
                        storable(name).orElseThrow());
            }
        }
        return new AttributeChanges(headers, metadata);
    }

    /** The body, which fails with {@code bad-digest} if the request has a digest that it does not match. */
    Body body() {
        Body body = exchange.body();
        if (body.length() >= 0 && body.length() <= Limits.SMALL_BODY_BYTES) {
            // The server leaves a small body unread if its buffers are full, so that no stranger's can hold a thread.
            body = new Body.Bytes(body.readUpTo(Limits.SMALL_BODY_BYTES));
        }
        for (ExpectedDigest digest :
                DigestHeaders.parse(exchange.header("Content-MD5"), exchange.header("Content-Digest"))) {
            body = digest.check(body);
        }
        return body;
    }

    private Optional<String> storable(String name) {
        return Optional.ofNullable(exchange.header(name)).map(value -> StorableHeaders.value(name, value));
    }
}

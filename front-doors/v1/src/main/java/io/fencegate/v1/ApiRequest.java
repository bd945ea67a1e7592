package io.fencegate.v1;

import static io.fencegate.protocol.ProblemCode.TOKEN_REQUIRED;
import static io.fencegate.protocol.ProblemCode.TOO_LARGE;

import io.fencegate.common.Caller;
import io.fencegate.common.Caller.Role;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.LeaseDigest;
import io.fencegate.protocol.LeaseRef;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Urls;
import io.fencegate.web.Exchange;
import org.jspecify.annotations.Nullable;

/** An authenticated request, and the parts of it that all routes read. */
record ApiRequest(Exchange exchange, Caller caller) {
    /** The rules check the role too. Asking first tells a caller who lacks it so, whatever else is wrong. */
    Caller caller(Role role) {
        caller.require(role);
        return caller;
    }

    /** The path after the route's prefix, decoded once from the raw URL. */
    FilePath path(String routePrefix, Role role) {
        FilePath path = new FilePath(
                Urls.decode(exchange.request().getHttpURI().getPath().substring(routePrefix.length())));
        exchange.audit().concerns(path);
        caller.require(role, LockName.of(path));
        return path;
    }

    Token token() {
        String header = exchange.header(Headers.FENCING_TOKEN);
        if (header == null) {
            throw TOKEN_REQUIRED.because(
                    "Take a lease with POST /v1/leases and send its token in the %s header.", Headers.FENCING_TOKEN);
        }
        return Token.parse(header);
    }

    /** For the calls of the lock service that a gateway makes on behalf of S3 credentials, which hold no token. */
    LeaseRef tokenOrDigest() {
        String digest = exchange.header(Headers.LEASE_DIGEST);
        return digest == null ? token() : LeaseDigest.parse(digest);
    }

    @Nullable
    Token optionalToken() {
        return exchange.header(Headers.FENCING_TOKEN) == null ? null : token();
    }

    /** Reads the body, which may be empty. Every mistake is a {@code bad-request} that names it. */
    <T> T json(Class<T> type) {
        // A field sent in the query by mistake, such as ttlMs, must not be ignored in silence.
        exchange.query();
        byte[] json = exchange.body().readUpTo(Limits.JSON_BYTES + 1);
        if (json.length > Limits.JSON_BYTES) {
            throw TOO_LARGE.because("A JSON body may have at most %d bytes.", Limits.JSON_BYTES);
        }
        return Json.readStrictly(json, type);
    }
}

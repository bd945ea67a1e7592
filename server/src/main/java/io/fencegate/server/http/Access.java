package io.fencegate.server.http;

import static io.fencegate.protocol.ProblemCode.FORBIDDEN;
import static io.fencegate.protocol.ProblemCode.METHOD_NOT_ALLOWED;
import static io.fencegate.protocol.ProblemCode.UNAUTHORIZED;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.Caller;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides who a request is from. Without keys, that is anyone on this machine, but not a web page in their browser. */
public final class Access {
    private static final Pattern LOOPBACK_HOST = Pattern.compile("(?i)localhost|127(\\.[0-9]{1,3}){3}|\\[::1]");
    private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");

    private final String listenHost;
    private final @Nullable ApiKeys keys;

    private Access(String listenHost, @Nullable ApiKeys keys) {
        this.listenHost = listenHost;
        this.keys = keys;
    }

    public static Access of(String listenHost, @Nullable Path authFile) {
        try {
            if (authFile == null
                    && !Arrays.stream(InetAddress.getAllByName(listenHost)).allMatch(InetAddress::isLoopbackAddress)) {
                throw new SetupException(
                        "Listening on " + listenHost
                                + " would let anyone on the network write. Make keys with 'fencegate create-key' and pass --auth-file.");
            }
        } catch (UnknownHostException e) {
            throw new SetupException("Cannot listen on " + listenHost, e);
        }
        return new Access(listenHost, authFile == null ? null : ApiKeys.load(authFile));
    }

    public void admit(Context context) {
        // A stored file must not run as a page of this origin, and no cache may answer a read that raises a fence.
        context.header("Content-Security-Policy", "sandbox; default-src 'none'")
                .header("X-Content-Type-Options", "nosniff")
                .header("Cross-Origin-Resource-Policy", "same-origin")
                .header("Cache-Control", ContentHeader.DEFAULT_CACHE_CONTROL);
        if (context.attribute(SlowClients.REFUSAL) instanceof ProblemException refusal) {
            throw refusal;
        }
        if (keys == null) {
            requireLocalPage(context);
            context.attribute(Caller.ATTRIBUTE, Caller.ANYONE);
        } else if (context.path().startsWith("/v1/")) {
            Matcher bearer = BEARER.matcher(requireNonNullElse(context.header("Authorization"), ""));
            Optional<Caller> caller = bearer.matches() ? keys.find(bearer.group(1)) : Optional.empty();
            context.attribute(
                    Caller.ATTRIBUTE,
                    caller.orElseThrow(
                            () -> UNAUTHORIZED.because(
                                    "Send a valid API key as 'Authorization: Bearer KEY'. Fencegate's own commands read it from FENCEGATE_API_KEY.")));
        }
        // Javalin would answer 200 without running the route.
        if (context.method().equals(HandlerType.HEAD)
                && context.path().startsWith("/v1/")
                && !context.path().startsWith("/v1/files/")) {
            throw METHOD_NOT_ALLOWED.because("Use GET.");
        }
    }

    /** A foreign Host is DNS rebinding, and a foreign Origin is another site's script or form. */
    private void requireLocalPage(Context context) {
        String host = context.req().getServerName();
        String origin = context.header("Origin");
        if (!LOOPBACK_HOST.matcher(host).matches() && !host.equalsIgnoreCase(listenHost)) {
            throw FORBIDDEN.because("A server without API keys answers only to localhost and loopback addresses.");
        }
        if (origin != null && !origin.equalsIgnoreCase(context.scheme() + "://" + context.header("Host"))) {
            throw FORBIDDEN.because("A server without API keys does not answer pages of another origin.");
        }
    }
}

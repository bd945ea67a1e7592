package io.fencegate.server.http;

import static io.fencegate.protocol.ProblemCode.FORBIDDEN;

import io.fencegate.protocol.SetupException;
import io.fencegate.web.Exchange;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.eclipse.jetty.server.Request;

/** Guards a server that has no API keys. It answers anyone on this machine, but no web page in their browser. */
public final class LoopbackOnly {
    private static final Pattern LOOPBACK_HOST = Pattern.compile("(?i)localhost|127(\\.[0-9]{1,3}){3}|\\[::1]");

    private final String listenHost;

    /** Throws a {@link SetupException} if other machines could reach that address. */
    public LoopbackOnly(String listenHost) {
        this.listenHost = listenHost;
        try {
            if (!Arrays.stream(InetAddress.getAllByName(listenHost)).allMatch(InetAddress::isLoopbackAddress)) {
                throw new SetupException(
                        "Listening on " + listenHost
                                + " would let anyone on the network write. Make keys with 'fencegate create-key' and pass --auth-file.");
            }
        } catch (UnknownHostException e) {
            throw new SetupException("Cannot listen on " + listenHost, e);
        }
    }

    /** A foreign Host is DNS rebinding, and a foreign Origin is another site's script or form. */
    void check(Exchange exchange) {
        String host = Request.getServerName(exchange.request());
        String origin = exchange.header("Origin");
        if (!LOOPBACK_HOST.matcher(host).matches() && !host.equalsIgnoreCase(listenHost)) {
            throw FORBIDDEN.because("A server without API keys answers only to localhost and loopback addresses.");
        }
        String scheme = exchange.request().isSecure() ? "https://" : "http://";
        if (origin != null && !origin.equalsIgnoreCase(scheme + exchange.header("Host"))) {
            throw FORBIDDEN.because("A server without API keys does not answer pages of another origin.");
        }
    }
}

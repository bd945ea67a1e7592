package io.fencegate.server.http;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.internal.Threads;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Lets open requests finish before the server stops, and sends new work elsewhere meanwhile. */
public final class Draining extends Handler.Wrapper {
    /** The holder of an upload that is being drained still needs its lease kept alive. */
    private static final Pattern STILL_SERVED = Pattern.compile("/health/.*|/metrics|/v1/leases/(renew|check|release)");

    private final AtomicInteger open = new AtomicInteger();
    private volatile boolean draining;

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        open.incrementAndGet();
        Request.addCompletionListener(request, failure -> open.decrementAndGet());
        if (draining) {
            response.getHeaders().put("Connection", "close");
            if (!STILL_SERVED
                    .matcher(String.valueOf(request.getHttpURI().getPath()))
                    .matches()) {
                request.setAttribute(
                        SlowClients.REFUSAL,
                        UNAVAILABLE.because(
                                "This instance is stopping. Nothing was written. Ask again; another one will answer."));
            }
        }
        return super.handle(request, response, callback);
    }

    public void drain(Duration patience) {
        draining = true;
        long deadline = System.nanoTime() + patience.toNanos();
        while (open.get() > 0 && System.nanoTime() - deadline < 0) {
            Threads.sleep(Duration.ofMillis(10));
        }
    }
}

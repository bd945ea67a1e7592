package io.fencegate.server.http;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.internal.Threads;
import io.fencegate.testing.RawHttp;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.MinimumDataRateHandler;
import org.eclipse.jetty.util.Callback;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Why Fencegate has its own limit on slow clients. If Jetty's ever gives the same outcomes, use that one. */
@Tag("slow")
class MinimumDataRateTest {
    @ParameterizedTest
    @CsvSource({"false,true", "true,false"})
    void aProducerThatStartsSlowlyIsServed(boolean jettys, boolean served) throws Exception {
        assertThat(isServed(jettys, Duration.ofSeconds(30), 1, 5, 100_000)).isEqualTo(served);
    }

    @ParameterizedTest
    @CsvSource({"false,false", "true,true"})
    void aQuickStartBuysNoTimeToTrickle(boolean jettys, boolean served) throws Exception {
        assertThat(isServed(jettys, Duration.ofMillis(300), 4 << 20, 20, 0)).isEqualTo(served);
    }

    /** Sends some bytes at once, then some at ten a second, and then the rest at once. */
    private static boolean isServed(boolean jettys, Duration timeout, int first, int trickled, int rest)
            throws Exception {
        CompletableFuture<Boolean> arrivedWhole = new CompletableFuture<>();
        Handler reader = new Handler.Abstract() {
            @Override
            public boolean handle(Request request, Response response, Callback callback) {
                Request watched = jettys ? request : new MinimumDataRate(request, response, timeout).request();
                Content.Source.consumeAll(
                        watched,
                        Callback.from(() -> arrivedWhole.complete(true), failure -> arrivedWhole.complete(false)));
                return true;
            }
        };
        Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        server.setHandler(jettys ? new MinimumDataRateHandler(reader, MinimumDataRate.BYTES_PER_SECOND, 0) : reader);
        server.start();
        try (RawHttp client = new RawHttp(server.getURI())) {
            client.head("PUT", "/", "Content-Length: " + (first + trickled + rest))
                    .send(new byte[first]);
            for (int sent = 0; sent < trickled && !arrivedWhole.isDone(); sent++) {
                Threads.sleep(Duration.ofMillis(100));
                client.send("x");
            }
            if (!arrivedWhole.isDone()) {
                client.send(new byte[rest]);
            }
            return arrivedWhole.get(30, SECONDS);
        } catch (SocketException cutOff) {
            return false;
        } finally {
            server.stop();
        }
    }
}

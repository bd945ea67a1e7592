package io.fencegate.server;

import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.RawHttp;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A server in this JVM, on a local folder with leases in memory. */
abstract class ServerTestBase {
    final DirectStore direct = DirectStore.Kind.LOCAL.fresh();
    FencegateServer server;
    Api api;

    Settings settings() {
        return new Settings().listen("127.0.0.1:0").storage(direct.location()).locks("memory");
    }

    @BeforeEach
    void startServer() {
        start(settings());
    }

    void restart(Settings changed) {
        server.close();
        start(changed);
    }

    private void start(Settings wanted) {
        server = FencegateServer.start(wanted);
        api = new Api(server.uri());
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    String raw(String method, String target, String... headerLines) throws IOException {
        try (RawHttp http = new RawHttp(server.uri())) {
            return http.head(method, target, headerLines).outcome();
        }
    }
}

package io.fencegate.server;

import io.fencegate.server.resilience.CallLimits;
import io.fencegate.testing.DirectStore;
import java.time.Duration;

/** Starts servers in this JVM on each of the three stores. */
final class EachStore {
    private EachStore() {}

    static Settings settings(DirectStore store) {
        return new Settings()
                .listen("127.0.0.1:0")
                .lockLimits(new CallLimits(Duration.ofSeconds(10), 64, 256))
                .storage(store.location())
                .s3Endpoint(store.endpoint().isEmpty() ? null : store.server())
                .locks("memory");
    }

    static FencegateServer serve(DirectStore store) {
        return FencegateServer.start(settings(store));
    }
}

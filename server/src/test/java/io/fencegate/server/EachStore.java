package io.fencegate.server;

import io.fencegate.testing.DirectStore;

/** Starts servers in this JVM on each of the three stores. */
final class EachStore {
    private EachStore() {}

    static Settings settings(DirectStore store) {
        return new Settings()
                .listen("127.0.0.1:0")
                .storage(store.location())
                .s3Endpoint(store.endpoint().isEmpty() ? null : store.server())
                .locks("memory");
    }

    static FencegateServer serve(DirectStore store) {
        return FencegateServer.start(settings(store));
    }
}

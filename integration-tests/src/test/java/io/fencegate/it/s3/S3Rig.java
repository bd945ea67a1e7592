package io.fencegate.it.s3;

import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import io.fencegate.common.AuthFile;
import io.fencegate.server.FencegateServer;
import io.fencegate.server.Settings;
import io.fencegate.server.resilience.CallLimits;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.S3Api;
import io.fencegate.testing.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;

/** A server in this JVM with an auth file, and its store for direct access. */
final class S3Rig implements AutoCloseable {
    final DirectStore store;
    final Path authFile = Scratch.folder().resolve("auth.json");
    final String admin = AuthFile.addKey(authFile, "admin", "admin", List.of(), null);
    final String team = AuthFile.addKey(authFile, "team", "write", List.of("team/a/", "team/b/"), null);
    final String reader = AuthFile.addKey(authFile, "reader", "read", List.of(), null);
    final FencegateServer server;
    final Api api;
    final Fencegate fencegate;

    S3Rig(DirectStore.Kind kind) {
        this(kind.fresh(), UnaryOperator.identity());
    }

    S3Rig(DirectStore store, UnaryOperator<Settings> change) {
        this.store = store;
        server = FencegateServer.start(change.apply(settings().locks("memory")));
        api = new Api(server.uri());
        fencegate = Fencegate.builder(List.of(server.uri())).apiKey(admin).build();
    }

    Settings settings() {
        return new Settings()
                .listen("127.0.0.1:0")
                .lockLimits(new CallLimits(Duration.ofSeconds(10), 64, 256))
                .storage(store.location())
                .s3Endpoint(store.endpoint().isEmpty() ? null : store.server())
                .authFile(authFile);
    }

    /** Another gateway on the same store, which uses this server's lock service. */
    FencegateServer secondGateway() {
        return FencegateServer.start(settings().lockService(List.of(server.uri()), admin, null));
    }

    S3Api asKey(String key) {
        return S3Api.of(api, "Authorization", "Bearer " + key);
    }

    S3Api asLease(Lease lease) {
        return asLease(lease, admin);
    }

    S3Api asLease(Lease lease, String key) {
        return S3Api.of(api, "Authorization", "Bearer " + key, Api.TOKEN, lease.token());
    }

    Lease lock(String name) {
        return fencegate.lock(name).acquire();
    }

    void revoke(Lease lease) {
        fencegate.inspect().revoke(lease.number());
    }

    static byte[] random(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    @Override
    public void close() {
        fencegate.close();
        server.close();
    }
}

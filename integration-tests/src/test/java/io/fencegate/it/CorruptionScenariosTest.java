package io.fencegate.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.testing.Api;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Program;
import io.fencegate.testing.RawHttp;
import io.fencegate.testing.RedisProcess;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/** The ways in which a lock alone loses data, each on all three stores, through {@code ./fencegate} and Redis. */
@ParameterizedClass
@EnumSource(DirectStore.Kind.class)
@Tag("slow")
class CorruptionScenariosTest {
    private static DirectStore store;
    private static RedisProcess redis;
    private static Program fencegate;
    private static Api api;

    @Parameter
    DirectStore.Kind kind;

    private final String path = Scratch.unique("stock") + ".txt";

    @BeforeParameterizedClassInvocation
    static void start(DirectStore.Kind kind) {
        store = kind.fresh();
        redis = RedisProcess.start();
        fencegate = Program.start("serve", store.options(), "--locks", redis.url());
        api = fencegate.api();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        fencegate.close();
        redis.close();
    }

    @BeforeEach
    void putTheFileThereWithoutFencegate() {
        redis.ask(Jedis::flushAll);
        await().until(() -> api.get("/health/ready").status() == 200);
        store.write(path, "original");
    }

    /** A reads and is frozen past its lease. The successor gets the lock and acts. A wakes and writes. */
    private String clientAWritesAfter(Consumer<String> successor, String... directAccess) {
        String[] arguments = Stream.concat(Stream.of(fencegate.uri().toString(), path), Stream.of(directAccess))
                .toArray(String[]::new);
        try (Child clientA = Child.java(PausedClient.class, arguments)) {
            clientA.awaitOutput("has read");
            clientA.freeze();
            successor.accept(api.lock(path));
            // Not earlier: on a busy machine, its threads can run on for a moment after the signal.
            clientA.type("write\n");
            clientA.thaw();
            return clientA.awaitOutput("outcome: (.*)\n");
        }
    }

    private void clientBUpdates(String clientB) {
        api.put(path, clientB, api.read(path, clientB).expect(200).text() + ", B's update")
                .expect(200);
    }

    @Test
    void aClientFrozenPastItsLeaseIsRefused() {
        String outcome = clientAWritesAfter(this::clientBUpdates);

        assertThat(outcome).isEqualTo("409 stale-token");
        assertThat(store.text(path)).contains("original, B's update");
    }

    @Test
    void theSameStoryStraightAgainstTheStoreLosesAnUpdate() {
        String outcome = clientAWritesAfter(
                clientB -> store.write(path, store.text(path).orElseThrow() + ", B's update"),
                store.location(),
                store.endpoint());

        assertThat(outcome).isEqualTo("written");
        assertThat(store.text(path)).contains("original, A's update");
    }

    @Test
    void aSuccessorWhoHasOnlyReadIsProtectedToo() {
        String outcome = clientAWritesAfter(clientB -> api.read(path, clientB).expect(200));

        assertThat(outcome).isEqualTo("409 stale-token");
        assertThat(store.text(path)).contains("original");
    }

    @Test
    void aDeletedFileStaysDeletedAcrossAGatewayRestart() {
        String outcome = clientAWritesAfter(clientB -> {
            api.delete(path, clientB).expect(204);
            fencegate.restart();
        });

        assertThat(outcome).isEqualTo("409 stale-token");
        assertThat(store.text(path)).isEmpty();
    }

    @Test
    void anUploadThatStraddlesTheHandOverIsRefused() throws IOException {
        String clientA = api.lock(path);
        byte[] half = new byte[12 << 20];
        try (RawHttp upload = new RawHttp(fencegate.uri())) {
            upload.head("PUT", Api.file(path), Api.TOKEN + ": " + clientA, "Content-Length: " + 2 * half.length)
                    .send(half);
            await().until(() -> api.get("/v1/fences/" + path).status() == 200);

            api.revoke(clientA);
            clientBUpdates(api.lock(path));

            assertThat(upload.send(half).outcome()).isEqualTo("409 stale-token");
        }
        assertThat(store.text(path)).contains("original, B's update");
    }

    @Test
    void afterRedisIsEmptiedOldTokensAreRefusedAndNewOnesWork() {
        String clientA = api.lock(path);
        api.read(path, clientA).expect(200);

        redis.ask(Jedis::flushAll);
        clientBUpdates(api.lock(path));

        assertThat(api.put(path, clientA, "A's update").outcome()).isEqualTo("409 stale-token");
        assertThat(store.text(path)).contains("original, B's update");
    }

    @Test
    void aLeaseThatAnOldSnapshotBringsBackCannotWrite() {
        String clientA = api.lock(path);
        api.read(path, clientA).expect(200);
        redis.ask(Jedis::save);
        api.revoke(clientA);
        // Numbers far ahead of the clock, as if Redis then came back on a machine whose clock is behind.
        api.post("/v1/leases/floor", "{'number': " + (Api.number(clientA) + 86_400_000_000L) + "}")
                .expect(204);
        clientBUpdates(api.lock(path));

        redis.restart();
        await().until(() -> api.post("/v1/leases/check", "", Api.TOKEN, clientA).status() == 200);

        assertThat(api.put(path, clientA, "A's update").outcome()).isEqualTo("409 stale-token");
        assertThat(store.text(path)).contains("original, B's update");

        api.release(clientA).expect(204);
        api.put(path, api.lock(path), "A's next lease works").expect(200);
    }

    @Test
    void aFileLargerThanTheHeapStreamsUpAndDown() throws IOException {
        String block = "0123456789abcdef".repeat(1 << 16);
        int blocks = 300;
        try (RawHttp http = new RawHttp(fencegate.uri())) {
            http.head(
                    "PUT",
                    Api.file(path),
                    Api.TOKEN + ": " + api.lock(path),
                    "Content-Length: " + blocks * block.length());
            for (int i = 0; i < blocks; i++) {
                http.send(block);
            }
            assertThat(http.outcome()).isEqualTo("200");
        }
        try (InputStream download =
                fencegate.uri().resolve(Api.file(path)).toURL().openStream()) {
            for (int i = 0; i < blocks; i++) {
                assertThat(new String(download.readNBytes(block.length()), UTF_8).equals(block))
                        .isTrue();
            }
            assertThat(download.read()).isEqualTo(-1);
        }
        assertThat(api.get(Api.file(path), "Range", "bytes=-3").expect(206).text())
                .isEqualTo("def");
    }
}

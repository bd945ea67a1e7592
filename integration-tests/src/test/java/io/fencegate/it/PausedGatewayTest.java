package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.protocol.Secrets;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Minio;
import io.fencegate.testing.Program;
import io.fencegate.testing.RawHttp;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Two gateway processes on one store. A proxy holds one of Ada's gateway's storage requests while Bob uses the other. */
@ParameterizedClass
@EnumSource(names = {"S3", "HDFS"})
class PausedGatewayTest {
    private static DirectStore store;
    private static FaultProxy proxy;
    private static Program locks;
    private static Program adasGateway;
    private static Program bobsGateway;

    @Parameter
    DirectStore.Kind kind;

    enum Change {
        CREATE,
        OVERWRITE,
        DELETE
    }

    @BeforeParameterizedClassInvocation
    static void start(DirectStore.Kind kind) {
        store = kind.fresh();
        proxy = new FaultProxy(store.server());
        locks = Program.start("lock-service", "--locks", "memory");
        adasGateway = new Program(
                Map.of(),
                "gateway",
                store.optionsThrough(proxy),
                "--lock-service",
                locks.uri(),
                "--storage-timeout",
                "60s");
        bobsGateway = Program.start("gateway", store.options(), "--lock-service", locks.uri());
        adasGateway.ready();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        Stream.of(adasGateway, bobsGateway, locks).forEach(Program::close);
        proxy.close();
    }

    private static CompletableFuture<Api.Answer> adaStarts(Change change, String path, String token) {
        return adasGateway
                .api()
                .start(
                        change == Change.DELETE ? "DELETE" : "PUT",
                        Api.file(path),
                        change == Change.DELETE ? "" : "Ada's",
                        Api.TOKEN,
                        token);
    }

    private static Optional<String> bobReads(String path, String token) {
        Api.Answer answer = bobsGateway.api().read(path, token);
        return answer.status() == 404
                ? Optional.empty()
                : Optional.of(answer.expect(200).text());
    }

    @ParameterizedTest
    @CsvSource({"CREATE,false", "CREATE,true", "OVERWRITE,false", "OVERWRITE,true", "DELETE,true"})
    void whicheverRequestIsHeldNothingChangesBehindTheSuccessor(Change change, boolean bobWrites) {
        Set<String> outcomes = new HashSet<>();
        for (int position = 0; ; position++) {
            String path = Scratch.unique("file");
            Optional<String> before = change == Change.CREATE ? Optional.empty() : Optional.of("original");
            before.ifPresent(text -> store.write(path, text));
            String ada = locks.api().lock(path);
            FaultProxy.Hold hold = proxy.holdNumber(position);
            CompletableFuture<Api.Answer> adasAnswer = adaStarts(change, path, ada);
            CompletableFuture.anyOf(hold.caught(), adasAnswer).join();
            if (!hold.caught().isDone()) {
                hold.deliver();
                assertThat(adasAnswer.join().status()).isBetween(200, 204);
                assertThat(position).as("storage requests").isGreaterThanOrEqualTo(5);
                assertThat(outcomes).contains("409 stale-token");
                return;
            }

            locks.api().revoke(ada);
            String bob = locks.api().lock(path);
            Optional<String> bobSaw = bobReads(path, bob);
            // The same bytes again bring the store's ETag back, which is the hardest case for a condition.
            Optional<String> bobLeft = bobWrites ? Optional.of("original") : bobSaw;
            if (bobWrites) {
                assertThat(bobsGateway.api().put(path, bob, "original").status())
                        .isBetween(200, 201);
            }
            hold.deliver();

            String outcome = adasAnswer.join().outcome();
            String story = "request " + position + " held, Ada told " + outcome;
            assertThat(store.text(path)).as(story).isEqualTo(bobLeft);
            if (!outcome.equals("504 outcome-unknown")) {
                Optional<String> adas = change == Change.DELETE ? Optional.empty() : Optional.of("Ada's");
                assertThat(bobSaw).as(story).isEqualTo(outcome.startsWith("2") ? adas : before);
            }
            outcomes.add(outcome);
        }
    }

    @Test
    void aGatewayKilledAtItsCommitHoldsNobodyUpAndLeavesNothingStaged() throws IOException {
        String path = Scratch.unique("file");
        store.write(path, "original");
        String ada = locks.api().lock(path, 3000);
        FaultProxy.Hold commit = proxy.hold(request -> request.matches("(?s)POST [^ ]*uploadId.*|.*rename2.*staged.*"));
        CompletableFuture<Api.Answer> adasAnswer = adaStarts(Change.OVERWRITE, path, ada);
        assertThat(commit.caught()).succeedsWithin(Duration.ofSeconds(30));
        assertThat(staged(path)).hasSize(1);

        adasGateway.restart();
        String bob = locks.api().lock(path);
        assertThat(bobReads(path, bob)).contains(kind == DirectStore.Kind.S3 ? "Ada's" : "original");
        bobsGateway.api().put(path, bob, "Bob's").expect(200);
        commit.deliver();

        assertThat(adasAnswer).isCompletedExceptionally();
        assertThat(store.text(path)).contains("Bob's");
        assertThat(staged(path)).isEmpty();
    }

    @Test
    void whatAGatewayKilledMidUploadStagedIsNeverSeen() throws IOException {
        String path = Scratch.unique("file");
        try (RawHttp upload = new RawHttp(adasGateway.uri())) {
            upload.head(
                            "PUT",
                            Api.file(path),
                            Api.TOKEN + ": " + locks.api().lock(path, 3000),
                            "Content-Length: 99999999")
                    .send(new byte[1 << 20]);
            await().until(() -> staged(path).size() == 1);
            adasGateway.restart();
        }

        String bob = locks.api().lock(path);
        assertThat(bobReads(path, bob)).isEmpty();
        bobsGateway.api().put(path, bob, "Bob's").expect(201);

        assertThat(store.text(path)).contains("Bob's");
        assertThat(staged(path))
                .as("on S3 it is left to the lifecycle rule")
                .hasSize(kind == DirectStore.Kind.S3 ? 1 : 0);
    }

    private static List<?> staged(String path) throws IOException {
        if (!(store instanceof DirectStore.InHdfs hdfs)) {
            return Minio.client()
                    .listMultipartUploads(list ->
                            list.bucket(URI.create(store.location()).getHost()).prefix("data/" + path))
                    .uploads();
        }
        return List.of(
                hdfs.fileSystem().globStatus(hdfs.path("_fencegate/fences/*/*/" + Secrets.sha256Hex(path) + "/*/*")));
    }
}

package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.protocol.internal.Secrets;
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
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Two gateway processes on one store. A proxy holds one of A's gateway's storage requests while B uses the other. */
@ParameterizedClass
@EnumSource(names = {"S3", "HDFS"})
@Tag("slow")
class PausedGatewayTest {
    private static DirectStore store;
    private static FaultProxy proxy;
    private static Program locks;
    private static Program clientAsGateway;
    private static Program clientBsGateway;

    @Parameter
    DirectStore.Kind kind;

    enum Change {
        CREATE,
        OVERWRITE,
        DELETE,
        APPEND
    }

    @BeforeParameterizedClassInvocation
    static void start(DirectStore.Kind kind) {
        store = kind.fresh();
        proxy = new FaultProxy(store.server());
        locks = Program.start("lock-service", "--locks", "memory");
        clientAsGateway = new Program(
                Map.of(),
                "gateway",
                store.optionsThrough(proxy),
                "--lock-service",
                locks.uri(),
                "--storage-timeout",
                "60s");
        clientBsGateway = Program.start("gateway", store.options(), "--lock-service", locks.uri());
        clientAsGateway.ready();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        Stream.of(clientAsGateway, clientBsGateway, locks).forEach(Program::close);
        proxy.close();
    }

    private static CompletableFuture<Api.Answer> clientAStarts(Change change, String path, String token) {
        if (change == Change.APPEND) {
            return clientAsGateway.api().start("POST", Api.file(path) + "?append", "A's", Api.TOKEN, token);
        }
        return clientAsGateway
                .api()
                .start(
                        change == Change.DELETE ? "DELETE" : "PUT",
                        Api.file(path),
                        change == Change.DELETE ? "" : "A's",
                        Api.TOKEN,
                        token);
    }

    private static Optional<String> clientBReads(String path, String token) {
        Api.Answer answer = clientBsGateway.api().read(path, token);
        return answer.status() == 404
                ? Optional.empty()
                : Optional.of(answer.expect(200).text());
    }

    @ParameterizedTest
    @CsvSource({"CREATE,false", "CREATE,true", "OVERWRITE,false", "OVERWRITE,true", "DELETE,true"})
    void whicheverRequestIsHeldNothingChangesBehindTheSuccessor(Change change, boolean clientBWrites) {
        Set<String> outcomes = new HashSet<>();
        for (int position = 0; ; position++) {
            String path = Scratch.unique("file");
            Optional<String> before = change == Change.CREATE ? Optional.empty() : Optional.of("original");
            before.ifPresent(text -> store.write(path, text));
            String clientA = locks.api().lock(path);
            FaultProxy.Hold hold = proxy.holdNumber(position);
            CompletableFuture<Api.Answer> clientAsAnswer = clientAStarts(change, path, clientA);
            CompletableFuture.anyOf(hold.caught(), clientAsAnswer).join();
            if (!hold.caught().isDone()) {
                hold.deliver();
                assertThat(clientAsAnswer.join().status()).isBetween(200, 204);
                assertThat(position).as("storage requests").isGreaterThanOrEqualTo(5);
                assertThat(outcomes).contains("409 stale-token");
                return;
            }

            locks.api().revoke(clientA);
            String clientB = locks.api().lock(path);
            Optional<String> clientBSaw = clientBReads(path, clientB);
            // The same bytes again bring the store's ETag back, which is the hardest case for a condition.
            Optional<String> clientBLeft = clientBWrites ? Optional.of("original") : clientBSaw;
            if (clientBWrites) {
                assertThat(clientBsGateway.api().put(path, clientB, "original").status())
                        .isBetween(200, 201);
            }
            hold.deliver();

            String outcome = clientAsAnswer.join().outcome();
            String story = "request " + position + " held, A told " + outcome;
            assertThat(store.text(path)).as(story).isEqualTo(clientBLeft);
            if (!outcome.equals("504 outcome-unknown")) {
                Optional<String> clientAs = change == Change.DELETE ? Optional.empty() : Optional.of("A's");
                assertThat(clientBSaw).as(story).isEqualTo(outcome.startsWith("2") ? clientAs : before);
            }
            outcomes.add(outcome);
        }
    }

    @ParameterizedTest
    @EnumSource(Change.class)
    void norBehindASuccessorThatOnlyListsTheFolder(Change change) {
        Set<String> outcomes = new HashSet<>();
        for (int position = 0; ; position++) {
            String folder = Scratch.unique("table") + "/";
            String path = folder + "part";
            store.write(change == Change.CREATE ? folder + "other" : path, "original");
            String clientA = locks.api().lock(folder);
            FaultProxy.Hold hold = proxy.holdNumber(position);
            CompletableFuture<Api.Answer> clientAsAnswer = clientAStarts(change, path, clientA);
            CompletableFuture.anyOf(hold.caught(), clientAsAnswer).join();
            if (!hold.caught().isDone()) {
                hold.deliver();
                assertThat(clientAsAnswer.join().status()).isBetween(200, 204);
                assertThat(position).as("storage requests").isGreaterThanOrEqualTo(5);
                assertThat(outcomes).anyMatch(outcome -> outcome.startsWith("409"));
                return;
            }
            locks.api().revoke(clientA);
            String clientB = locks.api().lock(folder);
            Supplier<String> listing = () -> clientBsGateway
                    .api()
                    .get("/v1/files?prefix=" + folder, Api.TOKEN, clientB)
                    .expect(200)
                    .text();
            String listed = listing.get();
            Optional<String> direct = store.text(path);

            hold.deliver();

            String outcome = clientAsAnswer.join().outcome();
            String story = "request " + position + " held, A told " + outcome;
            assertThat(store.text(path)).as(story).isEqualTo(direct);
            assertThat(listing.get()).as(story).isEqualTo(listed);
            outcomes.add(outcome);
        }
    }

    @Test
    void aGatewayKilledAtItsCommitHoldsNobodyUpAndLeavesNothingStaged() throws IOException {
        String path = Scratch.unique("file");
        store.write(path, "original");
        String clientA = locks.api().lock(path, 3000);
        FaultProxy.Hold commit = proxy.hold(request -> request.matches("(?s)POST [^ ]*uploadId.*|.*rename2.*staged.*"));
        CompletableFuture<Api.Answer> clientAsAnswer = clientAStarts(Change.OVERWRITE, path, clientA);
        assertThat(commit.caught()).succeedsWithin(Duration.ofSeconds(30));
        assertThat(staged(path)).hasSize(1);

        clientAsGateway.restart();
        String clientB = locks.api().lock(path);
        assertThat(clientBReads(path, clientB)).contains(kind == DirectStore.Kind.S3 ? "A's" : "original");
        clientBsGateway.api().put(path, clientB, "B's").expect(200);
        commit.deliver();

        assertThat(clientAsAnswer).isCompletedExceptionally();
        assertThat(store.text(path)).contains("B's");
        assertThat(staged(path)).isEmpty();
    }

    @Test
    void whatAGatewayKilledMidUploadStagedIsNeverSeen() throws IOException {
        String path = Scratch.unique("file");
        try (RawHttp upload = new RawHttp(clientAsGateway.uri())) {
            upload.head(
                            "PUT",
                            Api.file(path),
                            Api.TOKEN + ": " + locks.api().lock(path, 3000),
                            "Content-Length: 99999999")
                    .send(new byte[1 << 20]);
            await().until(() -> staged(path).size() == 1);
            clientAsGateway.restart();
        }

        String clientB = locks.api().lock(path);
        assertThat(clientBReads(path, clientB)).isEmpty();
        clientBsGateway.api().put(path, clientB, "B's").expect(201);

        assertThat(store.text(path)).contains("B's");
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

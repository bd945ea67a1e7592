package io.fencegate.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.testing.Api;
import io.fencegate.testing.FaultProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class UpdateTest extends ClientTestBase {
    private static UnaryOperator<byte[]> adding(String text) {
        return old -> bytes(new String(old, UTF_8) + text);
    }

    @AfterEach
    void noLeaseIsLeft() {
        assertThat(other.inspect().leases("").leases()).isEmpty();
    }

    @Test
    void itTakesTwoRequestsAndALargeFileOneMore() {
        try (Fencegate patient = Fencegate.connect(proxy.http())) {
            String large = "x".repeat(300_000);
            List<Integer> requests = new ArrayList<>();
            for (String text : List.of("a", large, "b")) {
                int before = proxy.requests();
                patient.update("d/f", adding(text));
                requests.add(proxy.requests() - before);
            }

            assertThat(requests).containsExactly(2, 2, 3);
            assertThat(direct.text("d/f")).contains("a" + large + "b");
        }
    }

    @Test
    void aLostAnswerToTheFirstRequestCostsNoWaitForItsOwnLease() {
        FaultProxy.Hold answer = proxy.holdAnswer(request -> request.startsWith("POST /v1/updates"));

        fencegate.update("f", adding("once"));

        assertThat(answer.caught()).isDone();
        assertThat(other.inspect().events("f"))
                .filteredOn(event -> event.type().equals("granted"))
                .hasSize(1);
        assertThat(direct.text("f")).contains("once");
    }

    @Test
    void aLostAnswerToTheSecondIsASuccessEvenAfterTheNextHoldersWrite() {
        try (Fencegate patient = Fencegate.connect(proxy.http())) {
            FaultProxy.Hold answer = proxy.holdAnswer(request -> request.startsWith("PUT /v1/updates"));
            CompletableFuture<byte[]> first = inBackground(() -> patient.update("f", adding("first")));
            assertThat(answer.caught()).succeedsWithin(PATIENCE);
            other.update("f", adding(", second"));

            proxy.cutConnections();

            assertThat(first).succeedsWithin(PATIENCE);
            assertThat(direct.text("f")).contains("first, second");
        }
    }

    @Test
    void aWriteThatNeverArrivedIsNotTakenForOne() {
        try (Fencegate patient = Fencegate.connect(proxy.http())) {
            FaultProxy.Hold request = proxy.hold(head -> head.startsWith("PUT /v1/updates"));
            CompletableFuture<byte[]> first = inBackground(() -> patient.update("f", adding("first")));
            assertThat(request.caught()).succeedsWithin(PATIENCE);
            other.inspect().revoke(other.inspect().holder("f").orElseThrow().number());
            other.update("f", adding("second"));

            proxy.cutConnections();

            assertThat(first)
                    .failsWithin(PATIENCE)
                    .withThrowableThat()
                    .withCauseInstanceOf(OutcomeUnknownException.class);
        }
    }

    @Test
    void aFunctionThatFailsOrAFileThatCannotBeReadLeavesNoLease() {
        assertThatThrownBy(() -> other.update("f", old -> {
                    throw new IllegalStateException("no");
                }))
                .hasMessage("no");
        assertThat(new Api(server.uri())
                        .post("/v1/updates/" + "x".repeat(300), "")
                        .outcome())
                .isEqualTo("400 bad-path");
    }

    @Test
    void aGatewayWithoutALockServiceIsAskedOnlyOnce() {
        try (Fencegate apart = Fencegate.builder(List.of(proxy.http()))
                .lockService(List.of(server.uri()))
                .build()) {
            FaultProxy.Canned noRoute = proxy.answer("\\w+ /v1/updates", 404, "", "Fencegate-Problem: unknown-route");

            apart.update("f", adding("a"));
            apart.update("f", adding("b"));

            assertThat(noRoute.requests()).hasSize(1);
            assertThat(direct.text("f")).contains("ab");
        }
    }

    @Test
    void aProxyThatKnowsOnlyLeasesAndFilesIsNoObstacle() {
        proxy.answer("\\w+ /v1/updates", 404, "no such location");

        fencegate.update("f", adding("a"));

        assertThat(direct.text("f")).contains("a");
    }
}

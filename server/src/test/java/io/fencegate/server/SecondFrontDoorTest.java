package io.fencegate.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.common.MemoryBudget;
import io.fencegate.protocol.ProblemException;
import io.fencegate.server.audit.AuditLog;
import io.fencegate.server.http.LoopbackOnly;
import io.fencegate.server.resilience.Metrics;
import io.fencegate.testing.Api;
import io.fencegate.web.FrontDoor;
import io.fencegate.web.Reply;
import io.fencegate.web.Route;
import java.time.Duration;
import java.util.List;
import org.eclipse.jetty.server.Request;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a door gets from the server without asking, whatever its URLs are. */
class SecondFrontDoorTest implements FrontDoor {
    private final MemoryBudget memory = MemoryBudget.ofHeap();
    private final WebServer server = new WebServer(
            new Settings().listen("127.0.0.1:0"),
            null,
            new LoopbackOnly("127.0.0.1"),
            new Metrics(memory),
            new AuditLog(null),
            memory,
            List.of(this));
    private final Api api = new Api(server.uri());

    @AfterEach
    void stop() {
        server.drainAndStop(Duration.ZERO);
    }

    @Override
    public boolean claims(Request request) {
        return true;
    }

    @Override
    public Route route(Request request) {
        return new Route(
                "any", Route.Kind.valueOf(request.getHttpURI().getPath().substring(1)), exchange -> {
                    throw new IllegalStateException("a bug");
                });
    }

    @Override
    public Reply render(Request request, ProblemException problem) {
        return Reply.of(418, "text/plain", problem.code().code().getBytes(UTF_8));
    }

    @Test
    void aBugInAChangeIsAnUnknownOutcomeInTheDoorsOwnForm() {
        assertThat(api.post("/CHANGES_FILES", "").expect(418).text()).isEqualTo("outcome-unknown");
        assertThat(api.post("/ORDINARY", "").expect(418).text()).isEqualTo("internal-error");
    }

    @Test
    void withoutKeysAPageOfAnotherOriginReachesNoRoute() {
        assertThat(api.post("/CHANGES_FILES", "", "Origin", "https://example.test")
                        .text())
                .isEqualTo("forbidden");
    }
}

package io.fencegate.server;

import static io.fencegate.testing.Api.TOKEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.protocol.Limits;
import io.fencegate.testing.Api;
import io.fencegate.testing.RawHttp;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseApiTest extends ServerTestBase {
    private int waiters() {
        return api.get("/v1/leases").json().get("waiters").size();
    }

    @Test
    void aLeaseIsGrantedCheckedRenewedAndReleased() {
        JsonNode lease = api.post(
                        "/v1/leases",
                        "{'names':['a','t/'],'owner':'wörker'}",
                        "Content-Type",
                        "application/x-www-form-urlencoded")
                .expect(201)
                .json();
        String token = lease.get("token").asText();
        assertThat(token).startsWith(lease.get("number").asLong() + ".");
        assertThat(lease.get("ttlMs").asLong()).isEqualTo(30_000);
        assertThat(Instant.parse(lease.get("acquiredAt").asText()))
                .isBetween(Instant.now().minusSeconds(60), Instant.now());

        Api.Answer busy = api.acquire("t/x", 1000, 50);
        assertThat(busy.outcome()).isEqualTo("409 lock-held");
        assertThat(busy.json().at("/holders/0/owner").asText()).isEqualTo("wörker");
        assertThat(api.post("/v1/leases/check", "{'path':'t/x/y'}", TOKEN, token)
                        .outcome())
                .isEqualTo("200");
        assertThat(api.post("/v1/leases/check", "{'path':'b'}", TOKEN, token).outcome())
                .isEqualTo("403 not-covered");
        assertThat(api.post("/v1/leases/renew", "{'ttlMs':60000}", TOKEN, token)
                        .json()
                        .get("expiresInMs")
                        .asLong())
                .isEqualTo(60_000);

        String secret = token.substring(token.indexOf('.') + 1);
        assertThat(busy.text()
                        + api.get("/v1/leases").text()
                        + api.get("/v1/events").text()
                        + api.get("/metrics").text())
                .doesNotContain(secret);
        assertThat(api.release(token).outcome()).isEqualTo("204");
        assertThat(api.release(token).outcome()).isEqualTo("409 lease-ended");
        assertThat(api.post("/v1/leases/renew", "", TOKEN, token).outcome()).isEqualTo("409 lease-ended");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                | 400 bad-request | names
            {'names':['a'],'ttl':5}           | 400 bad-request | 'ttl'
            {'names':'a'}                     | 400 bad-request | 'names'
            {'names':[null]}                  | 400 bad-request | names
            {'names':['a'],'ttlMs':99}        | 400 bad-request | from 100
            {'names':['a'],'ttlMs':'30s'}     | 400 bad-request | 'ttlMs'
            {'names':['a'],'waitMs':1.5}      | 400 bad-request | 'waitMs'
            {'names':['a'],'owner':'x\\ny'}   | 400 bad-request | owner
            {names:[a]}                       | 400 bad-request | Not valid JSON
            {'names':['a']} {}                | 400 bad-request | Not valid JSON
            {'names':['a//b']}                | 400 bad-path    | empty segment
            {'names':['_fencegate/']}         | 400 bad-path    | reserved
            """)
    void aWrongRequestIsRefusedWithItsCause(String body, String outcome, String cause) {
        Api.Answer answer = api.post("/v1/leases", body);

        assertThat(answer.outcome()).isEqualTo(outcome);
        assertThat(answer.json().get("detail").asText()).contains(cause);
        assertThat(api.get("/v1/leases").json().get("leases")).isEmpty();
    }

    @Test
    void theLimitsAreNamed() {
        String tooMany = IntStream.range(0, 101)
                .mapToObj(i -> "'n" + i + "'")
                .collect(Collectors.joining(",", "{'names':[", "]}"));

        assertThat(api.post("/v1/leases", tooMany).expect(400).text()).contains("100 names");
        assertThat(api.acquire("x".repeat(1025), 1000, 0).expect(400).text()).contains("1024 bytes");
        assertThat(api.post("/v1/leases", " ".repeat(5 << 20)).expect(413).text())
                .contains("65536 bytes");
        assertThat(api.post("/v1/leases", "{'names':['a']}", "Idempotency-Key", "short")
                        .expect(400)
                        .text())
                .contains("32 or more");
        assertThat(api.post("/v1/leases/floor", "{'number':9007199254740991}")
                        .expect(400)
                        .text())
                .contains("9000000000000000");
    }

    @Test
    void aWaiterThatHangsUpLeavesTheQueueAndIsNeverGranted() throws IOException {
        String holder = api.lock("x");
        String body = "{\"names\":[\"x\"],\"waitMs\":600000}";
        try (RawHttp waiter = new RawHttp(server.uri())) {
            waiter.head("POST", "/v1/leases", "Content-Length: " + body.length())
                    .send(body);
            await().until(() -> waiters() == 1);
        }

        await().until(() -> waiters() == 0);
        api.release(holder);
        assertThat(api.acquire("x", 1000, 0).outcome()).isEqualTo("201");
    }

    @Test
    void aWaitMayBeLongerThanTheIdleTimeout() {
        restart(settings().clientTimeout(Duration.ofMillis(300)));
        api.lock("x", 1500);

        assertThat(api.acquire("x", 1000, 20_000).outcome()).isEqualTo("201");
    }

    @Test
    void listingsAndEventsTellWhoHoldsAPathAndWhatHappened() {
        String folder = api.lock("t/");
        api.lock("t+u");
        api.post("/v1/leases/release", "{'keepForMs':60000}", TOKEN, folder).expect(204);
        api.put("t/x", folder, "late").expect(409);

        assertThat(api.get("/v1/leases?covers=t/x").json().findValuesAsText("kept"))
                .containsExactly("true");
        assertThat(api.get("/v1/leases?prefix=t+")
                        .json()
                        .at("/leases/0/names/0")
                        .asText())
                .isEqualTo("t+u");
        api.revoke(folder);
        assertThat(api.get("/v1/events?path=t/x").json().findValuesAsText("type"))
                .containsExactly("ended", "write-refused", "ended", "granted");
        assertThat(api.get("/v1/events?path=t/x").json().findValuesAsText("reason"))
                .containsExactly("revoked", "lease-ended", "released");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void numbersRepairThemselvesAboveTheHighestFloor(boolean gatewayApart) {
        api.post("/v1/leases/floor", "{'number':" + Limits.MAX_FLOOR + "}").expect(204);
        api.put("a", api.lock("a"), "before").expect(201);
        stopServer();
        Settings locks = new Settings().listen("127.0.0.1:0").locks("memory");
        server = FencegateServer.start(gatewayApart ? locks : settings());
        api = new Api(server.uri());
        try (FencegateServer gateway = gatewayApart
                ? FencegateServer.start(new Settings()
                        .listen("127.0.0.1:0")
                        .storage(direct.location())
                        .lockService(List.of(server.uri()), null, null))
                : server) {
            Api files = new Api(gateway.uri());
            String low = api.lock("a");
            assertThat(files.put("a", low, "x").outcome()).isEqualTo("409 stale-token");
            api.release(low);

            files.put("a", api.lock("a"), "after").expect(200);
        }
    }
}

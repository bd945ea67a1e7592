package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.common.AuthFile;
import io.fencegate.testing.Api;
import io.fencegate.testing.Scratch;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeaseBatchApiTest extends ServerTestBase {
    private Api.Answer batch(String calls, String... headers) {
        return api.post("/v1/leases/batch", "{'calls':[" + calls + "]}", headers);
    }

    @Test
    void callsRunInOrderAndEachHasItsOwnResult() {
        String old = api.lock("a");
        String keyed = "{'acquire':{'names':['a']},'idempotencyKey':'" + "k".repeat(32) + "'}";

        JsonNode results = batch(String.join(
                        ",",
                        keyed,
                        "{'renew':'" + old + "','ttlMs':777}",
                        "{'release':'" + old + "'}",
                        "{'release':'" + old + "'}",
                        keyed))
                .expect(200)
                .json()
                .get("results");

        assertThat(results.valueStream()
                        .map(result -> result.at("/problem/code").asText()
                                + result.at("/lease/ttlMs").asText()))
                .containsExactly("lock-held", "777", "", "lease-ended", "30000");
        assertThat(api.post("/v1/leases", "{'names':['a']}", "Idempotency-Key", "k".repeat(32))
                        .json()
                        .get("token"))
                .isEqualTo(results.at("/4/lease/token"));
        assertThat(api.get("/metrics").text())
                .contains(
                        "fencegate_refusals_total{code=\"lock-held\"} 1",
                        "fencegate_refusals_total{code=\"lease-ended\"} 1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            null                                          | one of acquire
            {}                                            | one of acquire
            {'acquire':{'names':['b']},'release':'1.x'}   | one of acquire
            {'acquire':{'names':['b']},'ttlMs':100}       | only renew takes
            {'acquire':{'names':['b'],'waitMs':1}}        | No call of a batch waits
            {'acquire':{'names':['../b']}}                | segment
            {'release':'nonsense'}                        | token
            {'revoke':1}                                  | Unknown field
            """)
    void oneInvalidCallRefusesThemAll(String call, String message) {
        assertThat(batch("{'acquire':{'names':['a']}}," + call).expect(400).text())
                .contains(message);
        assertThat(api.get("/v1/leases").json().get("leases")).isEmpty();
    }

    @Test
    void soDoTooManyAndOneOutsideTheKeysRights() {
        assertThat(batch(String.join(",", Collections.nCopies(65, "{'acquire':{'names':['a']}}")))
                        .expect(400)
                        .text())
                .contains("64");
        Path authFile = Scratch.folder().resolve("auth.json");
        String writer = "Bearer " + AuthFile.addKey(authFile, "writer", "write", List.of("d/"), null);
        String reader = "Bearer " + AuthFile.addKey(authFile, "reader", "read", List.of(), null);
        restart(settings().authFile(authFile));
        String token = batch("{'acquire':{'names':['d/a']}}", "Authorization", writer)
                .json()
                .at("/results/0/lease/token")
                .asText();

        batch("{'release':'" + token + "'},{'acquire':{'names':['other']}}", "Authorization", writer)
                .expect(403);
        batch("{'release':'" + token + "'}", "Authorization", reader).expect(403);

        assertThat(api.get("/v1/leases", "Authorization", reader).json().get("leases"))
                .hasSize(1);
    }
}

package io.fencegate.server;

import static io.fencegate.testing.Api.TOKEN;
import static io.fencegate.testing.Api.file;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.internal.Threads;
import io.fencegate.testing.Api;
import io.fencegate.testing.RawHttp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileApiTest extends ServerTestBase {
    @Test
    void aTokenThatFailsTheLeaseCheckChangesNothingAndRaisesNoFence() {
        direct.write("a", "original");
        String real = api.lock("a");
        String ended = api.lock("b");
        api.release(ended);

        assertThat(api.send("PUT", file("a"), "x").outcome()).isEqualTo("428 token-required");
        assertThat(api.put("a", "nonsense", "x").outcome()).isEqualTo("400 bad-token");
        assertThat(api.read("a", "").outcome()).isEqualTo("400 bad-token");
        assertThat(api.put("a", "9000000000000000.made-up", "x").outcome()).isEqualTo("409 lease-ended");
        assertThat(api.delete("a", Api.number(real) + ".guessed").outcome()).isEqualTo("409 lease-ended");
        assertThat(api.read("b", ended).outcome()).isEqualTo("409 lease-ended");
        assertThat(api.put("a", api.lock("elsewhere"), "x").outcome()).isEqualTo("403 not-covered");

        assertThat(direct.text("a")).contains("original");
        assertThat(api.get("/v1/fences/a").outcome() + api.get("/v1/fences/b").outcome())
                .isEqualTo("404 not-found404 not-found");
    }

    @Test
    void aLeaseThatEndsDuringAnUploadCommitsNothing() throws IOException {
        String token = api.lock("a");
        try (RawHttp writer = new RawHttp(server.uri())) {
            writer.head("PUT", file("a"), TOKEN + ": " + token, "Content-Length: 200000")
                    .send(new byte[100_000]);
            await().until(() -> api.get("/v1/fences/a").status() == 200);
            api.revoke(token);

            assertThat(writer.send(new byte[100_000]).outcome()).isEqualTo("409 lease-ended");
        }
        assertThat(direct.text("a")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "d//x",
                "d/./x",
                "d/../x",
                "d/%2e%2e/x",
                "../../../x",
                "d/x/",
                "",
                "d/%00",
                "d/%0A",
                "d/%FF",
                "d/\u00ff",
                "d/%C0%AF",
                "d/100%",
                "d/%u0041",
                "_fencegate/x",
                "%5Ffencegate/x"
            })
    void aPathThatCouldAliasAnotherIsRefused(String path) throws IOException {
        assertThat(raw("PUT", "/v1/files/" + path, TOKEN + ": " + api.lock("d/")))
                .isEqualTo("400 bad-path");
        assertThat(api.get("/v1/files").json().get("files")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "d/a+b%20c,d/a+b c",
        "d/%2541,d/%41",
        "d%2Fx,d/x",
        "d/x;v=1,d/x;v=1",
        "d/a%5Cb,d/a\\b",
        "d/[1]{2}|,d/[1]{2}|",
        "d/..;x,d/..;x",
        "d/\u00c3\u00a9,d/é",
        "d/%EF%BF%BD,d/\uFFFD",
        "d/%E2%80%A8,'d/\u2028'"
    })
    void aPathIsDecodedExactlyOnce(String inUrl, String name) throws IOException {
        assertThat(raw("PUT", "/v1/files/" + inUrl, TOKEN + ": " + api.lock("d/")))
                .isEqualTo("201");
        assertThat(direct.text(name)).contains("");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "application/x-www-form-urlencoded",
                "text/plain; charset=UTF-8",
                "text/html",
                "application/json;charset=Nonsense",
                "multipart/form-data; boundary=x"
            })
    void bytesAndTheirHeadersComeBackExactly(String type) {
        String text = "a=%zz&b=é\r\n".repeat(500);
        api.put("a", api.lock("a"), text, "Content-Type", type, "Content-Encoding", "br")
                .expect(201);

        for (String method : List.of("GET", "HEAD")) {
            Api.Answer answer = api.send(method, file("a"), "", "Accept-Encoding", "gzip");
            assertThat(List.of(
                            answer.header("Content-Type"),
                            answer.header("Content-Encoding"),
                            answer.header("Content-Length")))
                    .containsExactly(type, "br", "6000");
            assertThat(answer.text()).isEqualTo(method.equals("GET") ? text : "");
            assertThat(answer.header("Content-Security-Policy") + answer.header("X-Content-Type-Options"))
                    .contains("sandbox", "nosniff");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bytes=2-4                    | 206 | 234        | bytes 2-4/10
            bytes=7-                     | 206 | 789        | bytes 7-9/10
            bytes=-2                     | 206 | 89         | bytes 8-9/10
            bytes=8-99999999999999999999 | 206 | 89         | bytes 8-9/10
            bytes=10-                    | 416 | has 10     | bytes */10
            bytes=-0                     | 416 | has 10     | bytes */10
            bytes=1-2,4-5                | 200 | 0123456789 | ''
            """)
    void rangesFollowRfc9110(String range, int status, String text, String contentRange) {
        direct.write("a", "0123456789");

        Api.Answer answer = api.get(file("a"), "Range", range).expect(status);

        assertThat(answer.text()).matches(status == 416 ? ".*" + text + ".*" : text);
        assertThat(answer.header("Content-Range")).isEqualTo(contentRange);
    }

    @Test
    void theEndOfAnEmptyFileIsTheWholeFileAndHeadIgnoresRanges() {
        direct.write("empty", "");
        direct.write("a", "0123456789");

        assertThat(api.get(file("empty"), "Range", "bytes=-1").outcome()).isEqualTo("200");
        assertThat(api.get(file("empty"), "Range", "bytes=0-").outcome()).isEqualTo("416 range-not-satisfiable");
        for (String range : List.of("bytes=2-4", "bytes=99-")) {
            Api.Answer head = api.send("HEAD", file("a"), "", "Range", range).expect(200);
            assertThat(List.of(head.header("Content-Length"), head.header("Content-Range")))
                    .containsExactly("10", "");
        }
    }

    @Test
    void conditionsDecideReadsAndWrites() {
        String token = api.lock("a");
        assertThat(api.put("a", token, "x", "If-Match", "*").outcome()).isEqualTo("412 precondition-failed");
        String first =
                api.put("a", token, "same", "If-None-Match", "*").expect(201).header("ETag");
        assertThat(api.put("a", token, "x", "If-None-Match", "*").outcome()).isEqualTo("412 precondition-failed");
        String second = api.put("a", token, "same", "If-Match", "\"other\", " + first)
                .expect(200)
                .header("ETag");

        assertThat(api.put("a", token, "x", "If-Match", first).outcome()).isEqualTo("412 precondition-failed");
        assertThat(api.delete("a", token, "If-Match", "W/" + second).outcome()).isEqualTo("412 precondition-failed");
        assertThat(api.get(file("a"), "If-None-Match", "W/" + second).outcome()).isEqualTo("304");
        assertThat(api.get(file("a"), "Range", "bytes=0-0", "If-Range", first).text())
                .isEqualTo("same");
        assertThat(api.delete("a", token, "If-Match", second).outcome()).isEqualTo("204");
        assertThat(api.delete("a", token).outcome()).isEqualTo("204");
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 300_000})
    void aRepeatedPutAnswersAsTheFirstDidWhileItIsCurrent(int size) {
        String token = api.lock("a");
        String text = "x".repeat(size);
        String[] headers = {"Idempotency-Key", "k", "If-None-Match", "*"};
        String etag = api.put("a", token, text, headers).expect(201).header("ETag");

        assertThat(api.put("a", token, text, headers).expect(201).header("ETag"))
                .isEqualTo(etag);
        assertThat(api.put("a", token, "y".repeat(size), headers).expect(400).text())
                .contains("other bytes");
        api.release(token);
        assertThat(api.put("a", token, text, headers).expect(201).header("ETag"))
                .isEqualTo(etag);
        assertThat(api.put("a", "1.made-up", text, headers).outcome()).isEqualTo("409 stale-token");

        api.put("a", api.lock("a"), "newer").expect(200);
        assertThat(api.put("a", token, text, headers).outcome()).isEqualTo("409 stale-token");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Content-Length: 1000", "Content-Length: 9000000", "Transfer-Encoding: chunked"})
    void aCutOffUploadChangesNothing(String framing) throws IOException {
        direct.write("a", "original");
        try (RawHttp writer = new RawHttp(server.uri())) {
            writer.head("PUT", file("a"), TOKEN + ": " + api.lock("a"), framing).send("5\r\nhello\r\n");
        }

        await().until(() -> api.get("/metrics").text().contains("fencegate_refusals_total{code=\"bad-request\"} 1"));
        assertThat(direct.text("a")).contains("original");
        assertThat(Path.of(direct.location(), "_fencegate/staging")).isEmptyDirectory();
    }

    @Test
    void aStaleWriterWithALargeBodyReadsItsRefusal() throws IOException {
        String stale = api.lock("a");
        api.revoke(stale);
        api.read("a", api.lock("a"));

        try (RawHttp writer = new RawHttp(server.uri())) {
            assertThat(writer.head("PUT", file("a"), TOKEN + ": " + stale, "Content-Length: 67108864")
                            .send(new byte[64 << 20])
                            .outcome())
                    .isEqualTo("409 stale-token");
        }
        assertThat(raw("PUT", file("a"), TOKEN + ": " + stale, "Content-Length: 67108864", "Expect: 100-continue"))
                .isEqualTo("409 stale-token");
    }

    @Test
    void listingsArePaged() {
        List.of("d/a+b", "d/c", "d/e", "x").forEach(name -> direct.write(name, "12"));

        JsonNode first = api.get("/v1/files?prefix=d/&limit=2").json();
        JsonNode second = api.get("/v1/files?prefix=d/&limit=2&cursor="
                        + first.get("cursor").asText())
                .json();

        assertThat(first.findValuesAsText("path")).containsExactly("d/a+b", "d/c");
        assertThat(second.findValuesAsText("path")).containsExactly("d/e");
        assertThat(second.has("cursor")).isFalse();
        assertThat(api.get("/v1/files?delimiter=/").json().get("folders"))
                .extracting(JsonNode::asText)
                .containsExactly("d/");
        assertThat(api.get("/v1/files?delimiter=-").outcome()).isEqualTo("400 bad-request");
        assertThat(api.get("/v1/files?prefx=d/").expect(400).text()).contains("prefx");
    }

    @Test
    void whatIsNoRouteIsAProblemToo() {
        assertThat(api.get("/v2/nothing").outcome()).isEqualTo("404 unknown-route");
        assertThat(api.send("DELETE", "/v1/leases", "").outcome()).isEqualTo("405 method-not-allowed");
        assertThat(api.post(file("a"), "x").outcome()).isEqualTo("405 method-not-allowed");
        assertThat(api.send("HEAD", file("a"), "").status()).isEqualTo(404);
        assertThat(api.send("PUT", "/v1/files/what?.txt", "x", TOKEN, api.lock("what"))
                        .outcome())
                .isEqualTo("400 bad-request");
    }

    @Test
    void anIdleConnectionOutlastsTheClientTimeoutAndASilentUploadDoesNot() throws IOException {
        restart(settings().clientTimeout(Duration.ofMillis(300)));
        String token = api.lock("a");
        try (RawHttp idle = new RawHttp(server.uri());
                RawHttp silent = new RawHttp(server.uri())) {
            assertThat(idle.head("HEAD", file("a")).outcome()).isEqualTo("404 not-found");

            silent.head("PUT", file("a"), TOKEN + ": " + token, "Content-Length: 999999")
                    .send("x");
            silent.input().readAllBytes();
            Threads.sleep(Duration.ofMillis(500));

            assertThat(idle.head("HEAD", file("a")).outcome()).isEqualTo("404 not-found");
        }
        assertThat(new Settings().idleTimeout)
                .as("Google's load balancer keeps one for ten minutes")
                .isGreaterThan(Duration.ofMinutes(10));
    }
}

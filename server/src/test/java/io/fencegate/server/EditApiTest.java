package io.fencegate.server;

import static io.fencegate.testing.Api.TOKEN;
import static io.fencegate.testing.Api.file;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.protocol.Limits;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.testing.Api;
import io.fencegate.testing.RawHttp;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EditApiTest extends ServerTestBase {
    private static final String INCREMENT = "[{\"op\":\"increment\",\"path\":\"/n\",\"value\":1}]";

    @Override
    Settings settings() {
        return super.settings()
                .editHandler(
                        "shout",
                        (file, body) -> new String(requireNonNullElse(file, body), UTF_8)
                                .toUpperCase(Locale.ROOT)
                                .getBytes(UTF_8));
    }

    private Api.Answer patch(String body, String... headers) {
        return api.send("PATCH", file("doc"), body, headers);
    }

    private void awaitWaiter() {
        await().until(() -> api.get("/v1/leases").json().get("waiters").size() == 1);
    }

    @Test
    void appendCreatesAndExtendsAFileAndAnEmbedderAddsKinds() {
        String first = api.post(file("log") + "?append", "a\n", "Content-Type", "text/csv")
                .expect(200)
                .header("ETag");
        String second = api.post(file("log") + "?append", "b\n", "If-Match", first)
                .expect(200)
                .header("ETag");
        assertThat(api.post(file("log") + "?append", "c\n", "If-Match", first).outcome())
                .isEqualTo("412 precondition-failed");
        assertThat(api.post(file("log") + "?append", "c\n", "Content-Encoding", "gzip")
                        .outcome())
                .isEqualTo("422 edit-failed");
        assertThat(api.get(file("log")).header("ETag")).isEqualTo(second);

        api.post(file("log") + "?shout", "").expect(200);

        assertThat(direct.text("log")).contains("A\nB\n");
        assertThat(api.get(file("log")).header("Content-Type")).isEqualTo("text/csv");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            merge-patch+json | {'a':{'b':1,'c':2}} | {'a':{'b':null},'d':[null]}                             | {'a':{'c':2},'d':[null]}
            merge-patch+json | {'a':1}             | [1]                                                     | [1]
            json             | {'a':1}             | {'b':{'c':null}}                                        | {'a':1,'b':{}}
            json             | {'a':[1]}           | [{'op':'add','path':'/a/-','value':2}]                  | {'a':[1,2]}
            json-patch+json  | {'a':1}             | [{'op':'test','path':'/a','value':1.0}]                 | {'a':1}
            json-patch+json  | {'a':0.1}           | [{'op':'increment','path':'/a','value':0.2}]            | {'a':0.3}
            json-patch+json  | [9223372036854775807] | [{'op':'increment','path':'/0','value':1}]            | [9223372036854775808]
            json-patch+json  | {'a':'1'}           | [{'op':'increment','path':'/a','value':1}]              | 422 edit-failed
            json-patch+json  | {'a':1e999999999}   | [{'op':'increment','path':'/a','value':1}]              | 422 edit-failed
            json-patch+json  | {'a':1}             | [{'op':'remove','path':'/a'},{'op':'remove','path':'/a'}] | 422 edit-failed
            json-patch+json  | [{},{}]             | [{'op':'move','from':'/0','path':'/0/a'}]               | 422 edit-failed
            json-patch+json  | {}                  | [{'op':'add','path':'/a','value':100.0}]                | {'a':100.0}
            json-patch+json  | {'a':1}             | {'a':2}                                                 | 400 bad-request
            json             | {'a':1}             | {'a':                                                   | 400 bad-request
            json             | not json            | {'a':2}                                                 | 422 edit-failed
            json             | {'a':1} {'a':2}     | {'a':2}                                                 | 422 edit-failed
            json             | {'a':1,'a':2}       | {'b':2}                                                 | 422 edit-failed
            """)
    void aPatchAppliesWholeOrNotAtAll(String type, String before, String patch, String expected) {
        direct.write("doc", before.replace('\'', '"'));

        Api.Answer answer = patch(patch.replace('\'', '"'), "Content-Type", "application/" + type + "; charset=utf-8");

        assertThat(answer.status() == 200 ? answer.text() : answer.outcome()).isEqualTo(expected.replace('\'', '"'));
        assertThat(direct.text("doc")).contains((answer.status() == 200 ? expected : before).replace('\'', '"'));
    }

    @Test
    void valuesThatAnEditDoesNotTouchStayExact() {
        String values =
                "{\"z\":12345678901234567890123,\"d\":0.1000000000000000055511151231257827,\"p\":19.90,\"e\":1E+400,\"m\":-0.0,\"s\":\"é\\u0000\"";
        direct.write("doc", values + "}");

        patch("{\"x\":1.10,\"y\":100.0}").expect(200);
        patch(INCREMENT).expect(200);

        assertThat(direct.text("doc")).contains(values + ",\"x\":1.10,\"y\":100.0,\"n\":1}");
    }

    @Test
    void waitingEditsCommitTogetherEachWithItsOwnResultAndOneFailsAlone() {
        String holder = api.lock("doc");
        List<CompletableFuture<Api.Answer>> edits = IntStream.range(0, 40)
                .mapToObj(i ->
                        api.start("PATCH", file("doc"), i == 20 ? "[{\"op\":\"remove\",\"path\":\"/no\"}]" : INCREMENT))
                .toList();
        awaitWaiter();
        assertThat(patch("{\"held\":true}", TOKEN, holder).outcome())
                .as("the holder's own edit does not queue behind them")
                .isEqualTo("200");
        api.release(holder);

        List<Api.Answer> answers = edits.stream().map(CompletableFuture::join).toList();
        assertThat(answers.get(20).outcome()).isEqualTo("422 edit-failed");
        assertThat(answers.stream()
                        .filter(answer -> answer.status() == 200)
                        .map(answer -> answer.json().get("n").asInt()))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, 39).boxed().toList());
        assertThat(api.get("/v1/events?path=doc").json().findValuesAsText("type").stream()
                        .filter("granted"::equals))
                .hasSizeLessThan(20);
        String current = api.get(file("doc")).header("ETag");
        assertThat(answers.stream().filter(answer -> answer.header("ETag").equals(current)))
                .singleElement()
                .matches(answer -> answer.json().get("n").asInt() == 39);
    }

    @Test
    void theEtagOfAConditionalEditCoversNobodyElsesEdit() {
        String holder = api.lock("log");
        CompletableFuture<Api.Answer> conditional =
                api.start("POST", file("log") + "?append", "a", "If-None-Match", "*");
        awaitWaiter();
        List<CompletableFuture<Api.Answer>> others = Stream.generate(
                        () -> api.start("POST", file("log") + "?append", "b"))
                .limit(20)
                .toList();
        api.post(file("elsewhere") + "?append", "the others have arrived by now")
                .expect(200);
        api.release(holder);

        assertThat(others)
                .extracting(other -> other.join().expect(200).header("ETag"))
                .doesNotContain(conditional.join().expect(200).header("ETag"));
    }

    @Test
    void aBusyQueueGivesTheLeaseUp() {
        AtomicBoolean running = new AtomicBoolean(true);
        List<CompletableFuture<Long>> writers = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> Stream.generate(running::get)
                                .takeWhile(goOn -> goOn)
                                .filter(goOn -> patch(INCREMENT).status() == 200)
                                .count(),
                        task -> new Thread(task).start()))
                .limit(8)
                .toList();
        await().until(() -> direct.text("doc").isPresent());

        String token = api.lock("doc");
        api.put("doc", token, api.read("doc", token).text().replace("}", ",\"mine\":1}"))
                .expect(200);
        api.release(token);
        running.set(false);

        long acknowledged = writers.stream().mapToLong(CompletableFuture::join).sum();
        assertThat(direct.text("doc")).contains("{\"n\":" + acknowledged + ",\"mine\":1}");
    }

    @Test
    void aKeyedEditAppliesOnceWithinItsWindowAcrossWritesAndRestarts() {
        patch(INCREMENT, "Idempotency-Key", "first").expect(200);
        for (int batch = 0; batch < 9; batch++) {
            Stream.generate(() -> api.start("PATCH", file("doc"), INCREMENT, "Idempotency-Key", Secrets.random()))
                    .limit(111)
                    .toList()
                    .forEach(edit -> edit.join().expect(200));
        }
        api.put("doc", api.lock("doc"), "{\"n\":0}").expect(200);
        stopServer();
        startServer();

        Api.Answer repeat = patch(INCREMENT, "Idempotency-Key", "first").expect(200);

        assertThat(repeat.header("Fencegate-Replayed") + repeat.text()).isEqualTo("true{\"n\":0}");
        assertThat(patch("{\"other\":1}", "Idempotency-Key", "first").outcome()).isEqualTo("400 bad-request");
    }

    @Test
    void editsAreFencedAndBounded() {
        String stale = api.lock("doc");
        api.revoke(stale);
        patch(INCREMENT).expect(200);
        direct.write("big", "x".repeat(Limits.EDITABLE_FILE_BYTES));
        String doubling = IntStream.range(0, 40)
                .mapToObj(i -> "{\"op\":\"copy\",\"from\":\"\",\"path\":\"/c" + i + "\"}")
                .collect(Collectors.joining(",", "[", "]"));

        assertThat(patch(INCREMENT, TOKEN, stale).outcome()).isEqualTo("409 stale-token");
        assertThat(api.post(file("big") + "?append", "x").expect(413).text()).contains("8388608");
        assertThat(api.post(file("doc") + "?append", "x".repeat(Limits.EDIT_BYTES + 1))
                        .expect(413)
                        .text())
                .contains("1048576");
        assertThat(patch(doubling).outcome()).isEqualTo("413 too-large");
        String deepening = IntStream.range(0, 15)
                .mapToObj(i -> "{\"op\":\"copy\",\"from\":\"\",\"path\":\"" + "/d".repeat(1 << i) + "\"}")
                .collect(Collectors.joining(",", "[", "]"));
        assertThat(patch(deepening).expect(413).text()).contains("200 levels");
        assertThat(direct.text("doc")).contains("{\"n\":1}");
    }

    @Test
    void slowDownloadsDoNotHoldEditsUp() throws IOException {
        restart(settings().transfers(1));
        direct.write("large", "x".repeat(30 << 20));
        direct.write("log", "x".repeat(100_000));

        try (RawHttp download = new RawHttp(server.uri())) {
            assertThat(download.head("GET", file("large")).input().read()).isEqualTo('H');
            new Api(server.uri()).post(file("log") + "?append", "y").expect(200);
        }
        assertThat(direct.text("log").orElseThrow()).endsWith("xy");
    }

    @Test
    @Tag("slow")
    void anEditThatCannotGetTheLeaseGivesUp() {
        api.lock("doc");

        assertThat(patch(INCREMENT).outcome()).isEqualTo("409 lock-held");
        assertThat(direct.text("doc")).isEmpty();
    }
}

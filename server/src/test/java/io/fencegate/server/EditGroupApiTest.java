package io.fencegate.server;

import static io.fencegate.testing.Api.file;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.common.AuthFile;
import io.fencegate.protocol.EditGroup;
import io.fencegate.testing.Api;
import io.fencegate.testing.Scratch;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EditGroupApiTest extends ServerTestBase {
    private static final String INCREMENT = "[{\"op\":\"increment\",\"path\":\"/n\",\"value\":1}]";

    private static String edit(String key, String body, String moreFields) {
        return "{'idempotencyKey':'%s','body':'%s'%s}"
                .formatted(key, Base64.getEncoder().encodeToString(body.getBytes(UTF_8)), moreFields);
    }

    private Api.Answer group(String edits, String... headers) {
        return api.post("/v1/edits/d/doc", "{'edits':[" + edits + "]}", headers);
    }

    private List<String> outcomes(String... edits) {
        JsonNode results = group(String.join(",", edits)).expect(200).json().get("results");
        return results.valueStream()
                .map(result -> result.at("/problem/code").asText()
                        + result.path("document").asText())
                .toList();
    }

    @Test
    void editsApplyInOrderAndEachEndsAsItWouldAlone() {
        assertThat(outcomes(
                        edit("a", INCREMENT, ""),
                        edit("b", "[{\"op\":\"remove\",\"path\":\"/absent\"}]", ""),
                        edit("c", INCREMENT, ",'mark':0"),
                        edit("c", INCREMENT, ""),
                        edit("d", "\n", ",'kind':'append'")))
                .containsExactly("{\"n\":1}", "edit-failed", "{\"n\":2}", "{\"n\":2}", "");

        assertThat(api.send("PATCH", file("d/doc"), INCREMENT, "Idempotency-Key", "a")
                        .header("Fencegate-Replayed"))
                .isEqualTo("true");
        assertThat(api.get(file("d/doc")).text()).isEqualTo("{\"n\":2}\n");
        assertThat(api.get("/metrics").text()).contains("fencegate_refusals_total{code=\"edit-failed\"} 1");
    }

    @Test
    void aNewFileGetsTheContentTypeOfItsAppend() {
        outcomes(edit("a", "x", ",'kind':'append','contentType':'text/csv'"));

        assertThat(api.get(file("d/doc")).header("Content-Type")).isEqualTo("text/csv");
    }

    @Test
    void aLargeDocumentIsNeitherEditedNorSent() {
        String large = "{\"text\":\"" + "x".repeat(EditGroup.MAX_DOCUMENT_BYTES) + "\"}";
        api.send("PATCH", file("d/doc"), large, "Idempotency-Key", "large").expect(200);

        assertThat(outcomes(edit("a", INCREMENT, ""), edit("large", large, "")))
                .containsExactly("too-large", "too-large");

        assertThat(api.get(file("d/doc")).text()).isEqualTo(large);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            null                                                 | needs a body
            {'body':''}                                          | idempotencyKey
            {'body':'not base64','idempotencyKey':'b'}           | base64
            {'body':'','idempotencyKey':'b','kind':'copyFrom'}   | kinds of edit are [append]
            {'body':'','idempotencyKey':'b','contentType':'\\n'}  | control characters
            {'body':'','idempotencyKey':'b','ifMatch':'x'}       | Unknown field
            """)
    void oneInvalidEditRefusesThemAll(String edit, String message) {
        assertThat(group(edit("a", INCREMENT, "") + "," + edit).expect(400).text())
                .contains(message);

        api.get(file("d/doc")).expect(404);
    }

    @Test
    void soDoTooManyATokenAConditionAndAKeyWithoutTheRight() {
        String one = edit("a", INCREMENT, "");
        group(String.join(",", Collections.nCopies(65, one))).expect(400);
        group(one, Api.TOKEN, api.lock("other")).expect(400);
        group(one, "If-Match", "\"x\"").expect(400);
        Path authFile = Scratch.folder().resolve("auth.json");
        String outsider = "Bearer " + AuthFile.addKey(authFile, "outsider", "write", List.of("e/"), null);
        String reader = "Bearer " + AuthFile.addKey(authFile, "reader", "read", List.of(), null);
        restart(settings().authFile(authFile));

        group(one, "Authorization", outsider).expect(403);
        group(one, "Authorization", reader).expect(403);

        api.get(file("d/doc"), "Authorization", reader).expect(404);
    }
}

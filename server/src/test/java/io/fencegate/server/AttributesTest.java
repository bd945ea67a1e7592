package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.protocol.Limits;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class AttributesTest {
    private static final List<String> NAMES = List.of(
            "Content-Type",
            "Content-Encoding",
            "Cache-Control",
            "Content-Disposition",
            "Content-Language",
            "Fencegate-Meta-Team",
            "Fencegate-Meta-Run");

    private static List<String> attributes(Api api) {
        Api.Answer answer = api.get(Api.file("a")).expect(200);
        return NAMES.stream().map(answer::header).toList();
    }

    @ParameterizedTest
    @EnumSource
    void aChangeKeepsWhatItDoesNotSet(DirectStore.Kind kind) {
        try (FencegateServer server = EachStore.serve(kind.fresh())) {
            Api api = new Api(server.uri());
            String token = api.lock("a");
            String type = "multipart/form-data; boundary=x";
            String name = "attachment; filename=\"a b.json\"";
            api.put(
                            "a",
                            token,
                            "{}",
                            "Content-Type",
                            type,
                            "Content-Encoding",
                            "gzip",
                            "Cache-Control",
                            "public, max-age=60",
                            "Content-Disposition",
                            name,
                            "Content-Language",
                            "de, en",
                            "FENCEGATE-META-TEAM",
                            "HR & <Co>")
                    .expect(201);
            assertThat(attributes(api))
                    .containsExactly(type, "gzip", "public, max-age=60", name, "de, en", "HR & <Co>", "");

            api.put("a", token, "{}", "Fencegate-Meta-Run", "1").expect(200);
            api.post(
                            Api.file("a") + "?append",
                            "\n",
                            Api.TOKEN,
                            token,
                            "Content-Type",
                            "text/plain",
                            "Cache-Control",
                            "no-cache",
                            "Pragma",
                            "no-cache")
                    .expect(200);
            api.send("PATCH", Api.file("a"), "{\"n\":1}", Api.TOKEN, token, "Fencegate-Meta-Run", "2")
                    .expect(200);
            assertThat(attributes(api))
                    .containsExactly(type, "", "public, max-age=60", name, "de, en", "HR & <Co>", "2");
            assertThat(api.read("a", token).header("Vary"))
                    .as("no cache may answer a fenced read")
                    .isEqualTo("*");
            assertThat(api.get(Api.file("a")).header("Vary")).isEqualTo("Authorization, Fencing-Token");

            api.put("a", token, "x".repeat(100_000), "Content-Type", "", "Cache-Control", "", "Fencegate-Meta-Team", "")
                    .expect(200);
            assertThat(attributes(api))
                    .containsExactly("application/octet-stream", "", "private, no-cache", name, "de, en", "", "2");

            api.delete("a", token).expect(204);
            api.put("a", token, "x").expect(201);
            assertThat(attributes(api))
                    .containsExactly("application/octet-stream", "", "private, no-cache", "", "", "", "");
        }
    }

    @ParameterizedTest
    @EnumSource
    void metadataIsStoredUpToItsLimitAndRefusedPastIt(DirectStore.Kind kind) {
        try (FencegateServer server = EachStore.serve(kind.fresh())) {
            Api api = new Api(server.uri());
            String token = api.lock("a");
            String half = "x".repeat(Limits.METADATA_BYTES / 2 - 1);
            api.put("a", token, "first", "Fencegate-Meta-A", half, "Fencegate-Meta-B", half, "Idempotency-Key", "key")
                    .expect(201);

            assertThat(api.put("a", token, "x", "Fencegate-Meta-C", "1").outcome())
                    .isEqualTo("413 too-large");
            assertThat(api.post(Api.file("a") + "?append", "x", Api.TOKEN, token, "Fencegate-Meta-C", "1")
                            .outcome())
                    .isEqualTo("413 too-large");
            assertThat(api.put("a", token, "x", "Fencegate-Meta-Fencegate-Write", "forged")
                            .outcome())
                    .isEqualTo("400 bad-request");
            assertThat(api.get(Api.file("a")).text()).isEqualTo("first");
        }
    }
}

package io.fencegate.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(DirectStore.Kind.class)
@Tag("slow")
class CopyApiTest {
    private final DirectStore store;

    @AutoClose
    private final FencegateServer server;

    private final Api api;
    private final String token;

    CopyApiTest(DirectStore.Kind kind) {
        store = kind.fresh();
        server = EachStore.serve(store);
        api = new Api(server.uri());
        token = api.lock("t/");
    }

    private Api.Answer copy(String source, String target, String... headers) {
        return api.send(api.request(
                        "POST",
                        Api.file(target) + "?copyFrom="
                                + URLEncoder.encode(source, UTF_8).replace("+", "%20"),
                        HttpRequest.BodyPublishers.noBody(),
                        headers)
                .header(Api.TOKEN, token));
    }

    @Test
    void theBytesAreCopiedWhateverTheSizeAndTheName() throws IOException {
        for (int size : List.of(0, 1, 20 << 20)) {
            byte[] bytes = new byte[size];
            new Random(size).nextBytes(bytes);
            store.write("elsewhere/a+b %41 ü" + size, bytes);

            Api.Answer copied = copy("elsewhere/a+b %41 ü" + size, "t/" + size).expect(201);

            assertThat(Arrays.mismatch(store.read("t/" + size).orElseThrow(), bytes))
                    .isEqualTo(-1);
            assertThat(api.send("HEAD", Api.file("t/" + size), "").header("ETag"))
                    .isEqualTo(copied.header("ETag"));
        }
    }

    @Test
    void theTargetGetsTheSourcesAttributesAndLosesItsOwn() {
        api.put("t/a", token, "a", "Content-Type", "text/csv", "Fencegate-Meta-From", "source")
                .expect(201);
        api.put("t/b", token, "b", "Cache-Control", "no-store", "Fencegate-Meta-Old", "target")
                .expect(201);

        copy("t/a", "t/b").expect(200);

        assertThat(Stream.of("Content-Type", "Fencegate-Meta-From", "Fencegate-Meta-Old")
                        .map(api.read("t/b", token)::header))
                .containsExactly("text/csv", "source", "");
    }

    @Test
    void aRefusedCopyChangesNothingAndARepeatAppliesOnce() {
        store.write("t/a", "a");
        String etag = copy("t/a", "t/b", "If-None-Match", "*", "Idempotency-Key", "once")
                .expect(201)
                .header("ETag");
        store.write("t/a", "newer");

        assertThat(copy("t/a", "t/b", "If-None-Match", "*", "Idempotency-Key", "once")
                        .header("ETag"))
                .isEqualTo(etag);
        assertThat(List.of(
                        copy("t/a", "t/b", "If-None-Match", "*"),
                        copy("t/none", "t/b"),
                        copy("t/b", "t/b"),
                        copy("_fencegate/root", "t/b"),
                        copy("t/a", "outside")))
                .extracting(Api.Answer::outcome)
                .containsExactly(
                        "412 precondition-failed",
                        "404 not-found",
                        "400 bad-request",
                        "400 bad-path",
                        "403 not-covered");
        api.delete("t/a", token).expect(204);
        assertThat(copy("t/a", "t/b", "Idempotency-Key", "once").expect(201).header("ETag"))
                .isEqualTo(etag);
        api.revoke(token);
        assertThat(copy("t/a", "t/b").outcome()).isEqualTo("409 lease-ended");
        assertThat(store.text("t/b")).contains("a");
    }
}

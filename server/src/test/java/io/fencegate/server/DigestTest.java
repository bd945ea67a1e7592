package io.fencegate.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class DigestTest {
    private static String digest(String algorithm, String text) throws NoSuchAlgorithmException {
        return Base64.getEncoder()
                .encodeToString(MessageDigest.getInstance(algorithm).digest(text.getBytes(UTF_8)));
    }

    @ParameterizedTest
    @EnumSource
    void aBodyThatDoesNotMatchItsDigestChangesNothing(DirectStore.Kind kind) throws NoSuchAlgorithmException {
        DirectStore store = kind.fresh();
        try (FencegateServer server = EachStore.serve(store)) {
            Api api = new Api(server.uri());
            String token = api.lock("a");
            for (String text : List.of("", "small", "streamed".repeat(20_000))) {
                store.write("a", "original");
                String md5 = digest("MD5", text);
                String sha = "unknown=:AA==:, sha-256=:" + digest("SHA-256", text) + ":";
                for (String[] wrong : new String[][] {
                    {"Content-MD5", digest("MD5", "other")},
                    {"Content-MD5", HexFormat.of().formatHex(Base64.getDecoder().decode(md5))},
                    {"Content-MD5", md5, "Content-Digest", "sha-512=:" + digest("SHA-512", "other") + ":"},
                    {"Content-Digest", "sha-256=" + digest("SHA-256", text)},
                    {"Content-Digest", "unknown=:AA==:"}
                }) {
                    assertThat(api.put("a", token, text, wrong).outcome()).isEqualTo("400 bad-digest");
                    assertThat(api.send("POST", Api.file("a") + "?append", text, wrong)
                                    .outcome())
                            .isEqualTo("400 bad-digest");
                }
                assertThat(store.text("a")).contains("original");

                api.put("a", token, text, "Content-MD5", md5, "Content-Digest", sha)
                        .expect(200);
                api.send("POST", Api.file("a") + "?append", text, "Content-Digest", sha, Api.TOKEN, token)
                        .expect(200);
                assertThat(store.text("a")).contains(text + text);
            }
        }
    }
}

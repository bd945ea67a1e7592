package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fencegate.common.ApiKeys;
import io.fencegate.common.AuthFile;
import io.fencegate.internal.Parallel;
import io.fencegate.internal.Tls;
import io.fencegate.testing.Api;
import io.fencegate.testing.Certificates;
import io.fencegate.testing.S3Api;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys and certificates change under a running server. */
@Tag("slow")
class KeyChangesTest extends ServerTestBase {
    private final Path authFile = Scratch.folder().resolve("auth.json");
    private final String admin = add("admin", null);

    @Override
    Settings settings() {
        return super.settings().authFile(authFile);
    }

    private String add(String name, Instant expires) {
        return AuthFile.addKey(authFile, name, "admin", List.of(), expires);
    }

    private Api.Answer whoami(String key) {
        return api.get("/v1/whoami", "Authorization", "Bearer " + key);
    }

    private void awaitFailing(int value) {
        await().until(() -> api.get("/metrics").text().contains("fencegate_file_failing{name=\"auth\"} " + value));
    }

    @Test
    void aNewKeyWorksAtOnceAndARemovedOneTakesItsS3CredentialsAlong() {
        String key = add("etl", null);
        assertThat(whoami(key).text())
                .isEqualTo("{\"name\":\"etl\",\"role\":\"admin\",\"prefixes\":[],\"keysRequired\":true}");
        String token = api.post("/v1/leases", "{'names':['a'],'ttlMs':600000}", "Authorization", "Bearer " + key)
                .json()
                .get("token")
                .asText();
        List<S3Api> credentials = List.of(
                S3Api.of(api, "Authorization", "Bearer " + key),
                S3Api.of(api, "Authorization", "Bearer " + key, Api.TOKEN, token));
        credentials.forEach(s3 -> s3.get("?list-type=2").expect(200));

        AuthFile.removeKey(authFile, "etl");

        await().until(() -> whoami(key).status() == 401);
        credentials.forEach(s3 -> s3.get("?list-type=2").expect(403));
        whoami(add("etl", null)).expect(200);
        credentials.forEach(s3 -> s3.sign("PUT", "a", "x").start().join().expect(403));
        whoami(admin).expect(200);
        assertThat(direct.text("a")).isEmpty();
    }

    @Test
    void anExpiredKeySaysSoAtBothDoors() throws IOException {
        String key = add("short", Instant.parse("2999-01-01T00:00:00Z"));
        S3Api s3 = S3Api.of(api, "Authorization", "Bearer " + key);
        assertThat(Files.readString(authFile)).startsWith("{\"format\": 3,");

        Files.writeString(authFile, Files.readString(authFile).replace("2999", "2001"));

        await().until(() -> whoami(key).status() == 401);
        assertThat(List.of(
                        whoami(key).text(), s3.get("?list-type=2").expect(403).text()))
                .allMatch(text -> text.contains("expired at 2001-01-01T00:00:00Z"));
        AuthFile.removeKey(authFile, "short");
        assertThat(Files.readString(authFile)).startsWith("{\"format\": 2,");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"keys\": [{},]}", "{\"format\": 4, \"keys\": []}", "absent"})
    void aBrokenFileIsReportedAndTheLastGoodOneStays(String broken) throws IOException {
        String good = Files.readString(authFile);
        Files.writeString(authFile, broken);
        if (broken.equals("absent")) {
            Files.delete(authFile);
        }

        awaitFailing(1);
        whoami(admin).expect(200);

        Files.writeString(authFile, good);
        awaitFailing(0);
        AuthFile.removeKey(authFile, "admin");
        await().until(() -> whoami(admin).status() == 401);
        api.get("/v1/leases").expect(401);
    }

    @Test
    void aMistakeNextToTheSecretDoesNotPrintIt() throws IOException {
        Files.writeString(authFile, "{\"s3Secret\": " + "hush".repeat(8) + "\", \"keys\": []}");

        assertThatThrownBy(() -> ApiKeys.load(authFile))
                .hasMessageContaining("line 1")
                .hasMessageNotContaining("hush")
                .hasNoCause();
    }

    @Test
    void commandsAtOnceUndoNoneOfEachOtherAndALinkStaysALink() throws IOException {
        Path link = Files.createSymbolicLink(Scratch.folder().resolve("link"), authFile);
        IntStream.range(0, 8).forEach(i -> add("old" + i, null));

        Parallel.forEach(IntStream.range(0, 8).iterator(), 8, RuntimeException.class, i -> {
            AuthFile.removeKey(link, "old" + i);
            AuthFile.addKey(link, "new" + i, "read", List.of(), null);
        });

        assertThat(ApiKeys.load(authFile).all())
                .extracting(key -> key.caller().name().substring(0, 3))
                .hasSize(9)
                .doesNotContain("old");
        assertThat(link).isSymbolicLink();
    }

    @Test
    void aNewCertificateIsServedAndTrustedWithoutARestart() throws IOException {
        Certificates files = Certificates.forAddress("127.0.0.1");
        Certificates next = Certificates.forAddress("127.0.0.1");
        Certificates otherHost = Certificates.forAddress("127.0.0.2");
        Path ca = Files.copy(next.certificate(), Scratch.folder().resolve("ca.pem"));
        Path first = Files.copy(files.certificate(), Scratch.folder().resolve("first.pem"));
        try (FencegateServer locks = FencegateServer.start(
                new Settings().listen("127.0.0.1:0").locks("memory").tls(files.certificate(), files.key()))) {
            Files.copy(next.certificate(), files.certificate(), StandardCopyOption.REPLACE_EXISTING);
            await().until(() -> get(locks.uri(), first).contains("fencegate_file_failing{name=\"tls\"} 1"));
            Files.copy(next.key(), files.key(), StandardCopyOption.REPLACE_EXISTING);
            await().until(() -> get(locks.uri(), ca).contains("fencegate_file_failing{name=\"tls\"} 0"));
            assertThat(get(locks.uri(), first)).isEmpty();

            Files.copy(first, ca, StandardCopyOption.REPLACE_EXISTING);
            try (FencegateServer gateway = FencegateServer.start(new Settings()
                    .listen("127.0.0.1:0")
                    .storage(Scratch.folder().toString())
                    .lockService(List.of(locks.uri()), null, ca))) {
                Api ready = new Api(gateway.uri());
                ready.get("/health/ready").expect(503);
                Files.copy(next.certificate(), ca, StandardCopyOption.REPLACE_EXISTING);
                await().until(() -> ready.get("/health/ready").status() == 200);
            }

            Files.copy(otherHost.certificate(), files.certificate(), StandardCopyOption.REPLACE_EXISTING);
            Files.copy(otherHost.key(), files.key(), StandardCopyOption.REPLACE_EXISTING);
            await().until(() -> get(locks.uri(), ca).isEmpty());
            assertThat(get(locks.uri(), otherHost.certificate()))
                    .as("a trusted certificate of another host")
                    .isEmpty();
        }
    }

    /** The metrics, over a new connection. Empty if the handshake fails. */
    private static String get(URI server, Path ca) {
        HttpClient client = HttpClient.newBuilder()
                .sslContext(Tls.trusting(() -> Tls.trustManager(ca)))
                .build();
        return client.sendAsync(
                        HttpRequest.newBuilder(server.resolve("/metrics")).build(),
                        HttpResponse.BodyHandlers.ofString())
                .thenApply(HttpResponse::body)
                .exceptionally(failure -> "")
                .join();
    }
}

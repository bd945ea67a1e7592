package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.internal.Tls;
import io.fencegate.protocol.SetupException;
import io.fencegate.testing.Certificates;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PemFilesTest {
    private static FencegateServer serve(Path certificate, Path key) {
        return FencegateServer.start(
                new Settings().listen("127.0.0.1:0").locks("memory").tls(certificate, key));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rsa:2048", "ec -pkeyopt ec_paramgen_curve:P-256", "ed25519"})
    void keyAndCertificateMayShareAFileAndMustBelongTogether(String kindOfKey)
            throws IOException, InterruptedException {
        Certificates pem = Certificates.forAddress("127.0.0.1", kindOfKey);
        String key = Files.readString(pem.key());
        String certificate = Files.readString(pem.certificate());

        for (String text : List.of(
                "\uFEFF" + key + certificate,
                ("\uFEFF" + certificate + "\nBag Attributes\n" + key).replace("\n", "\r\n"))) {
            Path both = Files.writeString(Scratch.folder().resolve("both.pem"), text);
            try (FencegateServer server = serve(both, null)) {
                HttpClient client =
                        HttpClient.newBuilder().sslContext(Tls.trusting(both)).build();
                assertThat(client.send(
                                        HttpRequest.newBuilder(server.uri().resolve("/health/live"))
                                                .build(),
                                        HttpResponse.BodyHandlers.discarding())
                                .statusCode())
                        .isEqualTo(200);
            }
        }
        for (String otherKind : List.of(kindOfKey, "rsa:2048")) {
            assertThatThrownBy(() -> serve(
                            Certificates.forAddress("127.0.0.1", otherKind).certificate(), pem.key()))
                    .isInstanceOf(SetupException.class)
                    .hasMessageContaining("is not that of the first certificate");
        }
        assertThatThrownBy(() -> serve(pem.key(), pem.certificate()))
                .hasMessageContaining("holds no unencrypted private key");
    }
}

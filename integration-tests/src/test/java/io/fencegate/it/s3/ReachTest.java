package io.fencegate.it.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.protocol.internal.Json;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.RawHttp;
import io.fencegate.testing.S3Api;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a client cannot reach is refused, and never looks empty or stands for something else. */
@Tag("slow")
class ReachTest {
    @AutoClose
    private final S3Rig rig = new S3Rig(DirectStore.Kind.LOCAL);

    private final S3Api admin = rig.asKey(rig.admin);

    @Test
    void aBucketThatIsNotServedIsDenied() {
        S3Api other = new S3Api(rig.api, "other", "", admin.accessKeyId(), admin.secretAccessKey());

        for (Api.Answer answer : List.of(
                other.get("?list-type=2"),
                other.send("HEAD", "f", ""),
                other.send("HEAD", "", ""),
                other.put("f", "x"))) {
            assertThat(answer.outcome()).isEqualTo("403 AccessDenied");
            assertThat(answer.header("x-amz-error-message"))
                    .isEqualTo("This gateway serves the bucket 'fencegate', and not 'other'.");
        }
    }

    @Test
    void aListingThatWouldLackFilesIsDeniedAndAProbeHasNoLastPage() {
        List.of("team/a/1", "team/ab/2", "z").forEach(path -> rig.store.write(path, "x"));
        S3Api team = rig.asKey(rig.team);

        for (String query : List.of(
                "",
                "&delimiter=/",
                "&prefix=team/",
                "&prefix=team/a",
                "&prefix=team/&max-keys=1&start-after=team/a/1")) {
            assertThat(team.get("?list-type=2" + query).outcome()).as(query).isEqualTo("403 AccessDenied");
        }
        Api.Answer probe =
                team.get("?list-type=2&prefix=team/&delimiter=/&max-keys=2").expect(200);
        assertThat(probe.elements("Prefix")).containsExactly("team/", "team/a/");
        assertThat(team.get("?list-type=2&prefix=team/&delimiter=/&max-keys=2&continuation-token="
                                + probe.elements("NextContinuationToken").get(0))
                        .outcome())
                .isEqualTo("403 AccessDenied");
        String marker = team.get("?prefix=team/b&max-keys=1")
                .expect(200)
                .elements("NextMarker")
                .get(0);
        assertThat(team.get("?prefix=team/b&max-keys=1&marker=" + marker).outcome())
                .isEqualTo("403 AccessDenied");
        assertThat(team.get("?list-type=2&prefix=team/a/&metadata=true").elements("Key"))
                .containsExactly("team/a/1");
    }

    @Test
    void aListingAboveTheStorageRootIsDenied() {
        try (S3Rig inBucket = new S3Rig(DirectStore.Kind.S3)) {
            assertThat(inBucket.asKey(inBucket.admin).get("?list-type=2").outcome())
                    .isEqualTo("403 AccessDenied");
        }
    }

    /** Signs for that host, and sends to the gateway. Each character of a header stands for one byte. */
    private String sendAt(String host, S3Api credentials, String method, String path) throws IOException {
        String[] segments = path.split("/", 3);
        S3Api.Signed signed = new S3Api(
                        new Api(URI.create("http://" + host)),
                        segments[1],
                        "",
                        credentials.accessKeyId(),
                        credentials.secretAccessKey())
                .sign(method, segments.length > 2 ? segments[2] : "", "");
        return exchange(method, signed.target(), signed.headers()).split(" ", 3)[1];
    }

    private String exchange(String method, String target, Map<String, String> headers) throws IOException {
        try (RawHttp http = new RawHttp(rig.server.uri())) {
            String lines = headers.entrySet().stream()
                    .map(header -> header.getKey() + ": " + header.getValue() + "\r\n")
                    .collect(Collectors.joining());
            return new String(
                    http.send(method + " " + target + " HTTP/1.1\r\n" + lines
                                    + "Content-Length: 0\r\nConnection: close\r\n\r\n")
                            .input()
                            .readAllBytes(),
                    UTF_8);
        }
    }

    private S3Api issuedAt(String host) throws IOException {
        String answer =
                exchange("POST", "/v1/s3-credentials", Map.of("Host", host, "Authorization", "Bearer " + rig.admin));
        S3Credentials issued = Json.read(answer.substring(answer.indexOf('{')).getBytes(UTF_8), S3Credentials.class);
        return new S3Api(rig.api, issued.bucket(), "", issued.accessKeyId(), issued.secretAccessKey());
    }

    @Test
    void theHostNamesTheBucketUnlessItIsTheGatewaysOwnName() throws IOException {
        S3Api atOwnName = issuedAt("fencegate.example.com");

        assertThat(sendAt("fencegate.example.com", atOwnName, "PUT", "/other/f"))
                .isEqualTo("403");
        assertThat(List.of(
                        sendAt("fencegate.example.com", atOwnName, "PUT", "/fencegate/1"),
                        sendAt("fencegate.fencegate.example.com", atOwnName, "PUT", "/fencegate/2"),
                        sendAt(
                                "fencegate.gateway.example.com:7400",
                                issuedAt("gateway.example.com:7400"),
                                "PUT",
                                "/fencegate/3"),
                        sendAt("fencegate.localhost", admin, "PUT", "/fencegate/4"),
                        sendAt("fencegate.unknown.example.com", admin, "PUT", "/d/5"),
                        sendAt("fencegate.unknown.example.com", admin, "PUT", "/fencegate/6")))
                .containsOnly("200");
        assertThat(rig.fencegate.list(""))
                .extracting(FileListing.Entry::path)
                .containsExactly("1", "6", "d/5", "fencegate/2", "fencegate/3", "fencegate/4");
    }
}

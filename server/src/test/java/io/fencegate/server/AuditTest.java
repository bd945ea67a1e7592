package io.fencegate.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.common.AuthFile;
import io.fencegate.protocol.internal.Json;
import io.fencegate.testing.Api;
import io.fencegate.testing.S3Api;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One line for each change and each refusal, through either front door. */
class AuditTest extends ServerTestBase {
    private final Path authFile = Scratch.folder().resolve("auth.json");
    private final Path file = Scratch.folder().resolve("audit.jsonl");
    private final String secret = AuthFile.addKey(authFile, "etl", "admin", List.of("d/"), null);
    private final String[] key = {"Authorization", "Bearer " + secret};

    @Override
    Settings settings() {
        return super.settings().authFile(authFile).auditFile(file);
    }

    private String lock(String owner) {
        return api.send("POST", "/v1/leases", Json.text(Map.of("names", List.of("d/"), "owner", owner)), key)
                .expect(201)
                .json()
                .get("token")
                .asText();
    }

    private Api.Answer send(String method, String target, String token, String... more) {
        return api.send(
                method,
                target,
                method.equals("PUT") || target.endsWith("append") ? "x" : "",
                Stream.of(key, new String[] {Api.TOKEN, token}, more)
                        .flatMap(Stream::of)
                        .toArray(String[]::new));
    }

    private List<JsonNode> lines() throws IOException {
        return Files.readAllLines(file).stream()
                .map(line -> Json.read(line.getBytes(UTF_8), JsonNode.class))
                .toList();
    }

    private List<String> summary() throws IOException {
        return lines().stream()
                .map(line -> Stream.of("outcome", "action", "path", "url", "source", "key", "owner", "code")
                        .filter(line::has)
                        .map(field -> line.get(field).asText())
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    @Test
    void theApiHasOneLineForEachChangeAndRefusal() throws IOException {
        String old = lock("old");
        send("PUT", Api.file("d/a"), old, "Idempotency-Key", "1").expect(201);
        send("PUT", Api.file("d/a"), old, "Idempotency-Key", "1").expect(201);
        send("GET", Api.file("d/a"), old).expect(200);
        send("POST", Api.file("d/a") + "?append", old).expect(200);
        send("POST", Api.file("d/a") + "?append", old, "If-Match", "other").expect(412);
        send("POST", Api.file("d/b") + "?copyFrom=d/a", old).expect(201);
        api.post("/v1/leases/revoke", "{'number':" + Api.number(old) + "}", key).expect(204);
        String next = lock("next");
        send("DELETE", Api.file("d/a"), next).expect(204);
        send("DELETE", Api.file("d/a"), next).expect(204);
        send("PUT", Api.file("d/a"), old).expect(409);
        send("PUT", Api.file("other"), next).expect(403);
        api.send("PUT", Api.file("d/a"), "x", key).expect(428);
        api.get(Api.file("d/a"), "Authorization", "Bearer " + secret + "0").expect(401);

        assertThat(summary())
                .containsExactly(
                        "applied write d/a etl old",
                        "unchanged write d/a etl old",
                        "applied edit d/a etl old",
                        "refused edit d/a etl old precondition-failed",
                        "applied copy d/b d/a etl old",
                        "applied revoke d/ etl old",
                        "applied delete d/a etl next",
                        "unchanged delete d/a etl next",
                        "refused write d/a etl stale-token",
                        "refused other etl forbidden",
                        "refused d/a etl token-required",
                        "refused /v1/files/d/a unauthorized");
        assertThat(Files.readAllLines(file)
                        .get(8)
                        .replaceFirst("\"at\":\"[^\"]+Z\"", "AT")
                        .replaceFirst("\"detail\":\"[^\"]+\"", "DETAIL"))
                .isEqualTo(
                        "{'format':1,AT,'outcome':'refused','action':'write','path':'d/a','key':'etl','number':%d,'code':'stale-token','fence':%d,DETAIL,'request':'PUT /v1/files/*','client':'127.0.0.1'}"
                                .replace('\'', '"')
                                .formatted(Api.number(old), Api.number(next)));
        assertThat(Files.readString(file)).doesNotContain(secret, old.split("\\.", 2)[1], next.split("\\.", 2)[1]);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .endsWith("---");
    }

    @Test
    void aRevocationHasALineForEachName() throws IOException {
        long number = api.post("/v1/leases", "{'names':['d/a','d/b/'],'owner':'job'}", key)
                .json()
                .get("number")
                .asLong();

        api.post("/v1/leases/revoke", "{'number':" + number + "}", key).expect(204);

        assertThat(summary()).containsExactly("applied revoke d/a etl job", "applied revoke d/b/ etl job");
    }

    @Test
    void soHasTheS3Endpoint() throws IOException {
        String token = lock("job");
        S3Api s3 = S3Api.of(api, key[0], key[1], Api.TOKEN, token);
        s3.sign("PUT", "d/a", "x").start().join().expect(200);
        s3.sign("PUT", "d/b", "x").start().join().expect(200);
        s3.sign(
                        "POST",
                        "?delete",
                        "<Delete><Object><Key>d/a</Key></Object><Object><Key>d/b</Key><Size>9</Size></Object></Delete>")
                .start()
                .join()
                .expect(200);
        String upload = "d/parts?uploadId="
                + s3.send("POST", "d/parts?uploads", "")
                        .expect(200)
                        .elements("UploadId")
                        .get(0);
        String parts = "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>"
                + s3.send("PUT", upload + "&partNumber=1", "x").expect(200).header("ETag")
                + "</ETag></Part></CompleteMultipartUpload>";
        s3.send("POST", upload, parts).expect(200);
        api.post("/v1/leases/release", "", key[0], key[1], Api.TOKEN, token).expect(204);
        s3.send("POST", upload, parts).expect(200);
        s3.sign("POST", "?delete", "<Delete><Object><Key>d/b</Key></Object></Delete>")
                .start()
                .join()
                .expect(403);
        api.send("PUT", "/fencegate/d/a?X-Amz-Signature=hush", "x");
        S3Api.of(api, key).sign("PUT", "d/c", "x").start().join().expect(200);

        assertThat(summary())
                .containsExactlyInAnyOrder(
                        "applied write d/a etl job",
                        "applied write d/b etl job",
                        "applied delete d/a etl job",
                        "refused delete d/b etl job precondition-failed",
                        "refused delete d/b etl lease-ended",
                        "refused /fencegate/d/a unauthorized",
                        "applied write d/c etl etl",
                        "applied write d/parts etl job",
                        "unchanged write d/parts etl");
        assertThat(lines().get(0).get("request").asText()).isEqualTo("S3 PutObject");
        assertThat(Files.readString(file)).doesNotContain("hush");
    }

    @Test
    void noNameCanForgeALine() throws IOException {
        String forged = "\"}\u2028{\"outcome\":\"applied\u202e\\é";
        send("PUT", Api.file("d/" + forged), lock(forged)).expect(201);
        api.send("PUT", Api.file("d/a") + "?x%0A%7B%7D%C2%85%1B", "x", key).expect(400);

        assertThat(Files.readString(file)).matches("(\\{[ -~é]+\\}\n){2}");
        assertThat(List.of(
                        lines().get(0).get("path").asText(),
                        lines().get(0).get("owner").asText()))
                .containsExactly("d/" + forged, forged);
    }

    @Test
    void theFileCanBeRotatedAndAChangeSurvivesItsLoss() throws IOException {
        String token = lock("job");
        send("PUT", Api.file("d/a"), token).expect(201);
        Files.move(file, file.resolveSibling("audit.1"));
        send("PUT", Api.file("d/b"), token).expect(201);
        assertThat(summary()).containsExactly("applied write d/b etl job");

        Scratch.delete(file.getParent());
        send("PUT", Api.file("d/c"), token).expect(201);
        assertThat(api.get("/metrics").text()).contains("fencegate_file_failing{name=\"audit\"} 1");
        assertThatThrownBy(() -> FencegateServer.start(settings())).hasMessageContaining("Cannot write the audit file");
    }
}

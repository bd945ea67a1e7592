package io.fencegate.it.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.client.Lease;
import io.fencegate.common.AuthFile;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.LeaseDigest;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.server.FencegateServer;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.S3Api;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What each kind of credentials can reach, and for how long. */
class CredentialsTest {
    @AutoClose
    private final S3Rig rig = new S3Rig(DirectStore.Kind.LOCAL);

    /** Every kind of change to the path, each ready to be sent. */
    private static List<S3Api.Signed> changes(S3Api s3, String path, String source) {
        return List.of(
                s3.sign("PUT", path, "late"),
                s3.sign("DELETE", path, ""),
                s3.deleteAll(path),
                s3.copy(source, path),
                s3.sign("POST", path + "?uploads", ""),
                s3.sign("PUT", path + "/", ""));
    }

    private static void assertDenied(List<S3Api.Signed> requests) {
        assertThat(requests)
                .allSatisfy(request -> assertThat(request.send().outcome())
                        .as(request.method() + " " + request.target())
                        .isEqualTo("403 AccessDenied"));
    }

    @Test
    void onceTheLeaseHasEndedEveryRequestIsDeniedAndNothingChanges() {
        Lease old = rig.lock("t/");
        S3Api s3 = rig.asLease(old);
        s3.put("t/other", "old").expect(200);
        String upload = s3.begin("t/f");
        String part = s3.part(upload, 1, "late");
        rig.revoke(old);
        rig.lock("t/").write("t/f", "successor's".getBytes(UTF_8));

        assertDenied(changes(s3, "t/f", "t/other"));
        assertDenied(changes(s3, "t/untouched", "t/other"));
        assertDenied(List.of(
                s3.complete(upload, part),
                s3.sign("PUT", upload + "&partNumber=2", "x"),
                s3.sign("GET", "t/f", ""),
                s3.sign("HEAD", "elsewhere", ""),
                s3.sign("GET", "?list-type=2", ""),
                s3.sign("HEAD", "", "")));

        assertThat(s3.put("t/f", "late", "If-None-Match", "*")
                        .elements("Message")
                        .get(0))
                .contains("is stale", "Nothing was written");
        assertThat(rig.store.text("t/f")).contains("successor's");
        assertThat(rig.fencegate.list("")).extracting(FileListing.Entry::path).containsExactly("t/f", "t/other");
    }

    @Test
    void outsideItsNamesALeaseOnlyReadsAndASharedOneNeverWrites() {
        Stream.of("t/f", "other", "shared/f").forEach(path -> rig.store.write(path, "original"));
        Lease lease = rig.lock("t/");
        S3Api s3 = rig.asLease(lease);
        S3Api shared = rig.asLease(rig.fencegate.lock("shared/").shared().acquire());

        assertDenied(changes(s3, "other", "t/f"));
        assertDenied(List.of(s3.deleteAll("t/f", "other")));
        assertDenied(changes(shared, "shared/f", "other"));

        assertThat(List.of(
                        s3.get("other").text(),
                        s3.get("t/f").text(),
                        shared.get("shared/f").text()))
                .containsOnly("original");
        assertThat(rig.fencegate.inspect().fence("t/f").orElseThrow().number()).isEqualTo(lease.number());
        assertThat(rig.fencegate.inspect().fence("other")).isEmpty();
    }

    @Test
    void aKeysRoleAndPrefixesHoldForEveryRequestAndForSources() {
        Stream.of("team/a/f", "team/secret", "team/a-secret").forEach(path -> rig.store.write(path, "original"));
        // The lease is wider than the key of those who show it.
        for (S3Api team : List.of(rig.asKey(rig.team), rig.asLease(rig.lock("team/secret"), rig.team))) {
            assertDenied(changes(team, "team/secret", "team/a/f"));
            assertDenied(List.of(
                    team.sign("GET", "team/secret", ""),
                    team.sign("GET", "team/secret?tagging", ""),
                    team.sign("GET", "?prefix=team/secret", ""),
                    team.sign("GET", "?list-type=2", ""),
                    team.deleteAll("team/a/f", "team/secret")));
            assertThat(team.get("?list-type=2&prefix=team/a/").elements("Key")).containsExactly("team/a/f");
            assertThat(Stream.of("team", "team/a", "team/a/")
                            .map(folder -> team.send("HEAD", folder, "").status()))
                    .containsOnly(404);
        }
        S3Api team = rig.asKey(rig.team);
        String part = team.begin("team/a/copy") + "&partNumber=1";
        for (String source : List.of("team/secret", "_fencegate/root", "%5Ffencegate/root")) {
            assertDenied(List.of(team.copy(source, "team/a/copy"), team.copy(source, part)));
        }
        assertDenied(List.of(
                rig.asKey(rig.admin).copy("_fencegate/root", "copy"),
                rig.asKey(rig.admin).sign("GET", "_fencegate/root", "")));
        assertThat(team.copy("team/a/../secret", "team/a/copy").send().outcome())
                .isEqualTo("400 InvalidArgument");
        assertDenied(changes(rig.asKey(rig.reader), "team/a/f", "team/secret"));

        assertThat(rig.fencegate.list(""))
                .hasSize(3)
                .allSatisfy(file -> assertThat(rig.store.text(file.path())).contains("original"));
    }

    @Test
    void aChangeWithKeyCredentialsWaitsForTheLockAndKeepsNone() {
        Lease holder = rig.lock("t/");
        CompletableFuture<Api.Answer> put =
                rig.asKey(rig.admin).sign("PUT", "t/f", "waited").start();
        await().until(() -> rig.api.get("/metrics").text().contains("fencegate_waiters 1"));
        holder.write("t/f", "holder's".getBytes(UTF_8));

        holder.release();

        assertThat(put.join().status()).isEqualTo(200);
        assertThat(rig.store.text("t/f")).contains("waited");
        rig.lock("t/").release();
    }

    @Test
    void ofRacingCreatesOneWinsAndItsRetryIsNotRefused() {
        S3Api s3 = rig.asKey(rig.admin);
        List<S3Api.Signed> racers = IntStream.range(0, 8)
                .mapToObj(i -> s3.sign(
                        "PUT", "log/1", "writer " + i, "If-None-Match", "*", "amz-sdk-invocation-id", "call " + i))
                .toList();

        List<Integer> statuses = racers.stream().map(S3Api.Signed::start).toList().stream()
                .map(answer -> answer.join().status())
                .toList();

        assertThat(statuses).containsOnly(200, 412).containsOnlyOnce(200);
        assertThat(rig.store.text("log/1")).contains("writer " + statuses.indexOf(200));
        assertThat(racers.stream().map(again -> again.send().status())).isEqualTo(statuses);
    }

    @Test
    void anUploadExistsOnlyForTheCredentialsAndTheKeyThatBeganIt() {
        S3Api team = rig.asKey(rig.team);
        String upload = team.begin("team/a/f");
        String part = team.part(upload, 1, "x");
        S3Api other = rig.asKey(rig.admin);

        assertThat(Stream.of(
                                other.complete(upload, part),
                                other.sign("DELETE", upload, ""),
                                other.sign("GET", upload, ""),
                                other.sign("PUT", upload + "&partNumber=1", "y"),
                                team.complete(upload.replace("a/f", "b/f"), part),
                                team.sign("DELETE", "team/a/f?uploadId=..%2F..%2Ffences", ""))
                        .map(request -> request.send().outcome()))
                .containsOnly("404 NoSuchUpload");

        assertThat(other.get("?uploads").elements("UploadId")).isEmpty();
        team.send("DELETE", upload, "").expect(204);
        assertThat(team.complete(upload, part).send().outcome()).isEqualTo("404 NoSuchUpload");
        assertThat(Path.of(rig.store.location(), "_fencegate/uploads")).isEmptyDirectory();
    }

    @Test
    void whatAFenceOrAnIdShowsGivesNoPowerOverALease() {
        Lease lease = rig.lock("team/a/");
        S3Api s3 = rig.asLease(lease, rig.team);
        String digest = LeaseDigest.of(Token.parse(lease.token())).text();
        Function<String, String> check = key -> rig.api
                .post("/v1/leases/check", "", "Authorization", "Bearer " + key, "Fencegate-Lease-Digest", digest)
                .outcome();
        String[] asToken = {"Authorization", "Bearer " + rig.admin, Api.TOKEN, digest};

        assertThat(Stream.of(rig.team, rig.reader, rig.admin).map(check))
                .containsExactly("403 forbidden", "403 forbidden", "200");
        assertThat(List.of(
                        rig.api.post("/v1/s3-credentials", "", asToken).outcome(),
                        rig.api.post("/v1/leases/release", "", asToken).outcome()))
                .containsOnly("409 lease-ended");
        for (String id : List.of(
                s3.accessKeyId().replace(".team", ".admin"), rig.asKey(rig.team).accessKeyId())) {
            assertThat(new S3Api(rig.api, s3.bucket(), "", id, s3.secretAccessKey())
                            .put("team/a/f", "x")
                            .outcome())
                    .isEqualTo("403 SignatureDoesNotMatch");
        }
    }

    @Test
    void credentialsOutliveARestartButNotTheirKeyOrTheSecret() throws IOException {
        S3Api team = rig.asKey(rig.team);
        String original = Files.readString(rig.authFile);
        Function<String, String> withAuthFile = text -> {
            Path file =
                    Scratch.unchecked(() -> Files.writeString(Scratch.folder().resolve("auth.json"), text));
            try (FencegateServer other = FencegateServer.start(rig.settings()
                    .storage(Scratch.folder().toString())
                    .locks("memory")
                    .authFile(file))) {
                return team.at(other.uri()).put("team/a/f", "x").outcome();
            }
        };

        assertThat(withAuthFile.apply(original)).isEqualTo("200");
        assertThat(withAuthFile.apply(original.replace("\"name\":\"team\"", "\"name\":\"other\"")))
                .isEqualTo("403 InvalidAccessKeyId");
        assertThat(withAuthFile.apply(original.replace(Secrets.sha256Hex(rig.team), Secrets.sha256Hex("a new key"))))
                .isEqualTo("403 SignatureDoesNotMatch");
        assertThat(withAuthFile.apply(original.replaceFirst("\"s3Secret\": \"\\w+\",", "")))
                .isEqualTo("403 InvalidAccessKeyId");
    }

    @Test
    void theSecretIsAddedOnlyToAFileThatOthersCannotRead() throws IOException {
        Path old = Files.writeString(Scratch.folder().resolve("auth.json"), "{\"format\": 1, \"keys\": []}");
        Files.setPosixFilePermissions(old, PosixFilePermissions.fromString("rw-r--r--"));
        AuthFile.addKey(old, "a", "read", List.of(), null);
        assertThat(old).content().doesNotContain("s3Secret").startsWith("{\"format\": 1,");

        Files.setPosixFilePermissions(old, PosixFilePermissions.fromString("rw-r-----"));
        AuthFile.addKey(old, "b", "read", List.of(), null);

        assertThat(old).content().containsPattern("\"format\": 2, \"s3Secret\": \"\\w{64}\"");
        assertThat(List.of(Files.getPosixFilePermissions(old), Files.getPosixFilePermissions(rig.authFile)))
                .extracting(PosixFilePermissions::toString)
                .containsExactly("rw-r-----", "rw-------");
    }

    @Test
    void withoutKeysAPageOfAnotherOriginIsStillTurnedAway() {
        try (FencegateServer keyless = FencegateServer.embedded(Scratch.folder())) {
            S3Api s3 = S3Api.of(new Api(keyless.uri()));

            assertThat(s3.put("f", "x", "Origin", "https://example.test").outcome())
                    .isEqualTo("403 AccessDenied");
            assertThat(s3.put("f", "x").status()).isEqualTo(200);
        }
    }
}

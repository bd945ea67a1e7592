package io.fencegate.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.Api;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Minio;
import io.fencegate.testing.Program;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sts.model.Credentials;

/** Credentials and regions as people have them on AWS. Every endpoint is a server on loopback. */
@Tag("slow")
class AwsSetupTest {
    private static final String START_URL = "https://sso.invalid/start";

    private final DirectStore store = DirectStore.Kind.S3.fresh();
    private final Path home = Scratch.folder();

    @AutoClose
    private final FaultProxy sso = new FaultProxy(store.server());

    private Child checkStorage(String profile) throws IOException, NoSuchAlgorithmException {
        Path cache = Files.createDirectories(home.resolve(".aws/sso/cache"));
        Files.writeString(home.resolve(".aws/config"), """
                [profile work]
                sso_session = work
                sso_account_id = 123456789012
                sso_role_name = gateway
                [sso-session work]
                sso_start_url = %s
                sso_region = us-east-1
                """.formatted(START_URL));
        Files.writeString(
                cache.resolve(HexFormat.of()
                                .formatHex(MessageDigest.getInstance("SHA-1").digest("work".getBytes(UTF_8)))
                        + ".json"),
                "{\"accessToken\":\"token\",\"expiresAt\":\"%s\",\"startUrl\":\"%s\"}"
                        .formatted(Instant.now().plus(Duration.ofDays(1)), START_URL));
        return Program.command(
                Map.of(
                        "HOME",
                        home.toString(),
                        "AWS_PROFILE",
                        profile,
                        "AWS_ACCESS_KEY_ID",
                        "",
                        "AWS_SECRET_ACCESS_KEY",
                        "",
                        "AWS_CONFIG_FILE",
                        home.resolve(".aws/config").toString(),
                        "AWS_SHARED_CREDENTIALS_FILE",
                        home.resolve(".aws/credentials").toString(),
                        "AWS_ENDPOINT_URL",
                        sso.http().toString()),
                home,
                Stream.concat(Stream.of("check-storage"), store.options().stream())
                        .toList());
    }

    @Test
    void anSsoProfileWorksAndItsFailureIsNamed() throws IOException, NoSuchAlgorithmException {
        Credentials role = Minio.assumeRole(
                "{\"Version\":\"2012-10-17\",\"Statement\":[{\"Effect\":\"Allow\",\"Action\":\"s3:*\",\"Resource\":\"arn:aws:s3:::*\"}]}");
        try (FaultProxy.Canned unused = sso.answer(
                "GET /federation/credentials",
                200,
                "{\"roleCredentials\":{\"accessKeyId\":\"%s\",\"secretAccessKey\":\"%s\",\"sessionToken\":\"%s\",\"expiration\":%d}}"
                        .formatted(
                                role.accessKeyId(),
                                role.secretAccessKey(),
                                role.sessionToken(),
                                role.expiration().toEpochMilli()))) {
            assertThat(checkStorage("work").succeed()).contains("can be used");
        }

        sso.answer(
                "GET /federation/credentials",
                401,
                "{\"message\":\"Session token not found or invalid\"}",
                "x-amzn-ErrorType: UnauthorizedException");
        assertThat(failure(checkStorage("work")))
                .contains("Session token not found")
                .doesNotContain("Access key must");
        assertThat(failure(checkStorage("typo"))).contains("profile 'typo'");
        assertThat(failure(checkStorage("default"))).contains("Set AWS_ACCESS_KEY_ID");
    }

    private static String failure(Child command) {
        assertThat(command.exitCode()).isNotZero();
        return command.err();
    }

    @Test
    void aBucketAndAReplicaAreFoundInTheirOwnRegions() {
        URI europe = Minio.start(Map.of("MINIO_SITE_REGION", "eu-west-1"));
        try (S3Client s3 = S3Client.builder()
                .endpointOverride(europe)
                .forcePathStyle(true)
                .region(Region.EU_WEST_1)
                .build()) {
            s3.createBucket(create -> create.bucket("far"));
        }
        try (Program far = Program.start(
                        "serve", "--storage", "s3://far", "--s3-endpoint", europe, "--locks", "s3://far/locks");
                FaultProxy primary = new FaultProxy(store.server());
                Program near = Program.start(
                        "serve",
                        store.optionsThrough(primary),
                        "--locks",
                        "memory",
                        "--replica",
                        "s3://far",
                        "--replica-s3-endpoint",
                        europe)) {
            String token = far.api().lock("d/");
            far.api().put("d/kept", token, "far").expect(201);
            far.api().put("d/gone", token, "far").expect(201);
            far.api().delete("d/gone", token).expect(204);

            primary.s3Error("", 500, "InternalError");
            assertThat(near.api().get(Api.file("d/kept")).text()).isEqualTo("far");
        }
    }

    @Test
    void aReplicaIsPingedAtTheStart() {
        try (Program wrong = new Program(
                        Map.of(), "serve", store.options(), "--locks", "memory", "--replica", "s3://absent");
                Program down = Program.start(
                        "serve",
                        store.options(),
                        "--locks",
                        "memory",
                        "--replica",
                        "s3://absent",
                        "--replica-s3-endpoint",
                        "http://127.0.0.1:" + Scratch.port())) {
            assertThat(failure(wrong.process())).contains("Cannot use the replica", "NoSuchBucket");
            assertThat(down.process().err()).contains("The replica does not answer yet");
        }
    }
}

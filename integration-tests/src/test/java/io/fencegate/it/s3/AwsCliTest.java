package io.fencegate.it.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.server.FencegateServer;
import io.fencegate.server.Settings;
import io.fencegate.testing.Certificates;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Minio;
import io.fencegate.testing.Program;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** The AWS command line under {@code fencegate run --s3}. */
@Tag("slow")
class AwsCliTest {
    private final Path folder = Scratch.folder();

    private Child run(S3Rig rig, String script, Map<String, String> more, String... options) {
        S3Credentials place = rig.fencegate.s3Credentials();
        Map<String, String> environment = new HashMap<>(more);
        environment.putAll(Map.of(
                "FENCEGATE_URL",
                rig.server.uri().toString(),
                "FENCEGATE_API_KEY",
                rig.admin,
                "SITE",
                "s3://" + place.bucket() + "/" + place.prefix() + "site"));
        return Program.command(
                environment,
                folder,
                Stream.of(List.of("run", "--lock", "site/"), List.of(options), List.of("--", "sh", "-ec", script))
                        .flatMap(List::stream)
                        .toList());
    }

    private void local(String name, byte[] bytes) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.write(folder.resolve(name), bytes);
    }

    @Test
    void aLargeFileKeepsItsEncryptionWhenItIsMoved() {
        try (S3Rig rig = new S3Rig(DirectStore.Kind.S3)) {
            rig.store
                    .s3()
                    .putObject(
                            put -> put.bucket(rig.store.bucket())
                                    .key("data/site/large")
                                    .serverSideEncryption("aws:kms")
                                    .ssekmsKeyId(Minio.KMS_KEY),
                            RequestBody.fromBytes(S3Rig.random(9 << 20)));

            run(rig, "aws s3 mv $SITE/large $SITE/moved", Map.of(), "--s3").succeed();

            assertThat(rig.store
                            .s3()
                            .headObject(head -> head.bucket(rig.store.bucket()).key("data/site/moved"))
                            .serverSideEncryptionAsString())
                    .isEqualTo("aws:kms");
        }
    }

    @Test
    void aCopyGetsWhatItsOptionsAskFor() throws IOException {
        local("large", S3Rig.random(9 << 20));
        local("small", "one".getBytes(UTF_8));
        try (S3Rig rig = new S3Rig(DirectStore.Kind.S3)) {
            String shown = run(rig, """
    object() { aws s3api $1 --bucket $FENCEGATE_S3_BUCKET --key data/site/$2 --output text $3; }
    aws s3 cp --quiet --sse aws:kms --storage-class REDUCED_REDUNDANCY large $SITE/large
    object put-object-tagging large '--tagging TagSet=[{Key=team,Value=hr}]'
    aws s3 cp --quiet $SITE/large $SITE/tagged
    object get-object-tagging tagged '--query TagSet[0].Value'
    object head-object tagged '--query [ServerSideEncryption,StorageClass]'
    object put-object small '--body small --tagging a=1 --metadata team=hr --expected-bucket-owner 123456789012' >/dev/null
    aws s3 cp --quiet --copy-props none --checksum-algorithm SHA1 $SITE/small $SITE/bare
    object head-object bare '--checksum-mode ENABLED --query [ChecksumSHA1,TagCount,Metadata.team]'
    """, Map.of(), "--s3").succeed();

            assertThat(shown.lines())
                    .containsExactly("hr", "aws:kms\tREDUCED_REDUNDANCY", "/gW83NxJKAEngaXxoqd8u1OY4QY=\tNone\tNone");
        }
    }

    @ParameterizedTest
    @EnumSource(DirectStore.Kind.class)
    void syncAndMoveGiveTheSameBytesBack(DirectStore.Kind kind) throws IOException {
        byte[] large = S3Rig.random(17 << 20);
        local("build/large", large);
        local("build/a b/é+.html", "page".getBytes(UTF_8));
        try (S3Rig rig = new S3Rig(kind)) {
            rig.store.write("site/outdated", "x");

            run(
                            rig,
                            "aws s3 sync --delete build $SITE/; aws s3 mv $SITE/large $SITE/moved; aws s3 sync $SITE/ back",
                            Map.of(),
                            "--s3")
                    .succeed();

            assertThat(rig.fencegate.list(""))
                    .extracting(FileListing.Entry::path)
                    .containsExactly("site/a b/é+.html", "site/moved");
            assertThat(rig.store.read("site/moved").orElseThrow()).isEqualTo(large);
            assertThat(folder.resolve("back/moved")).hasBinaryContent(large);
            assertThat(folder.resolve("back/a b/é+.html")).hasContent("page");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSyncThatIsFrozenPastItsLeaseDestroysTheSuccessorsFilesUnlessItIsFenced(boolean fenced) throws IOException {
        local("build/index.html", "old build".getBytes(UTF_8));
        try (S3Rig rig = new S3Rig(DirectStore.Kind.S3);
                FaultProxy proxy = new FaultProxy(fenced ? rig.server.uri() : Minio.endpoint())) {
            rig.store.write("site/app.js", "from before");
            FaultProxy.Hold listing = proxy.holdAnswer(request -> request.contains("list-type=2"));
            // The job ignores the signal by which run stops it, as a job on another machine would never hear of it.
            String sync = "trap '' TERM; aws --endpoint-url " + proxy.http()
                    + " s3 sync --delete build $SITE/ || echo sync exited with $?";
            try (Child job = run(rig, sync, Map.of(), fenced ? "--s3" : "--wait=0s", "--ttl=5s", "--grace=2m")) {
                assertThat(listing.caught()).succeedsWithin(Duration.ofMinutes(1));
                String processes = Stream.concat(
                                Stream.of(job.handle()), job.handle().descendants())
                        .map(process -> Long.toString(process.pid()))
                        .collect(Collectors.joining(" "));
                Child.start("sh", "-c", "kill -STOP " + processes).succeed();

                rig.fencegate
                        .lock("site/")
                        .waitUpTo(Duration.ofSeconds(30))
                        .run(successor -> Stream.of("site/app.js", "site/index.html")
                                .forEach(path -> successor.write(path, "new build".getBytes(UTF_8))));

                listing.deliver();
                Child.start("sh", "-c", "kill -CONT " + processes).succeed();

                assertThat(job.exitCode()).isEqualTo(76);
                assertThat(List.of(
                                rig.store.text("site/app.js").orElse("deleted"),
                                rig.store.text("site/index.html").orElseThrow()))
                        .isEqualTo(fenced ? List.of("new build", "new build") : List.of("deleted", "old build"));
                if (fenced) {
                    assertThat(job.err() + job.out())
                            .contains(
                                    "upload failed", "delete failed", "AccessDenied", "is stale", "sync exited with 1");
                }
            }
        }
    }

    @Test
    void noOtherIdentityOrEndpointStaysInForce() throws IOException {
        local(
                ".aws/config",
                "[default]\nignore_configured_endpoint_urls = true\n[profile prod]\nendpoint_url = http://127.0.0.1:9/foreign\n"
                        .getBytes(UTF_8));
        Map<String, String> callers = new HashMap<>(Map.of("HOME", folder.toString(), "AWS_MAX_ATTEMPTS", "7"));
        Stream.of(
                        "AWS_PROFILE",
                        "AWS_SESSION_TOKEN",
                        "AWS_ROLE_ARN",
                        "AWS_WEB_IDENTITY_TOKEN_FILE",
                        "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
                        "AWS_ENDPOINT",
                        "AWS_ENDPOINT_URL_S3",
                        "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS",
                        "AWS_SECRET_KEY",
                        "RCLONE_S3_ENDPOINT",
                        "RCLONE_CONFIG_PROD_ENDPOINT",
                        "RCLONE_CONFIG_PROD_SECRET_ACCESS_KEY")
                .forEach(name -> callers.put(name, "foreign"));
        try (S3Rig rig = new S3Rig(DirectStore.Kind.LOCAL)) {
            String seen = run(
                            rig,
                            "env; aws configure list-profiles; aws configure get ignore_configured_endpoint_urls || echo no setting",
                            callers,
                            "--s3")
                    .succeed();

            assertThat(seen)
                    .doesNotContain("foreign", "\nprod", System.getenv("AWS_SECRET_ACCESS_KEY"))
                    .contains(
                            "AWS_ENDPOINT_URL_S3=" + rig.server.uri() + "\n",
                            "AWS_MAX_ATTEMPTS=7",
                            "AWS_EC2_METADATA_DISABLED=true",
                            "no setting");
        }
    }

    @Test
    void keyCredentialsWorkAsExportsAndAsACredentialProcessOverTls() throws IOException {
        Certificates tls = Certificates.forAddress("127.0.0.1");
        byte[] large = S3Rig.random(9 << 20);
        local("large", large);
        local("config", "[default]\ncredential_process = fencegate s3-credentials --json\n".getBytes(UTF_8));
        DirectStore store = DirectStore.Kind.LOCAL.fresh();
        try (FencegateServer server = FencegateServer.start(new Settings()
                .listen("127.0.0.1:0")
                .storage(store.location())
                .locks("memory")
                .s3Bucket("lake")
                .tls(tls.certificate(), tls.key()))) {
            String script =
                    "eval \"$(fencegate s3-credentials)\"; aws s3 cp large s3://lake/; unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY; AWS_CONFIG_FILE=config aws s3 cp config s3://lake/";

            new Child(
                            List.of("sh", "-ec", script),
                            Map.of(
                                    "FENCEGATE_URL",
                                    server.uri().toString(),
                                    "FENCEGATE_CA_FILE",
                                    tls.certificate().toString(),
                                    "AWS_PROFILE",
                                    "foreign",
                                    "PATH",
                                    Scratch.checkout() + ":" + System.getenv("PATH"),
                                    "JAVA_HOME",
                                    System.getProperty("java.home")),
                            folder)
                    .succeed();

            assertThat(store.read("large").orElseThrow()).isEqualTo(large);
            assertThat(folder.resolve("config")).hasContent(store.text("config").orElseThrow());
        }
    }
}

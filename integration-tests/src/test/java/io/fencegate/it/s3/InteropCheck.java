package io.fencegate.it.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;
import static org.awaitility.Awaitility.await;

import io.fencegate.common.AuthFile;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/**
 * Runs other people's programs, each set up as {@code docs/s3.md} says, through a gateway and, as a control, straight on
 * MinIO. They take 4 GB, so only {@code scripts/interop} runs these classes.
 */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
abstract class InteropCheck {
    static final Path TOOLS = Path.of(System.getProperty("interop.tools", "run through scripts/interop"));
    private static final Path JOBS = Scratch.checkout().resolve("integration-tests/src/test/interop");
    private static final Path CACHE = Scratch.folder();
    private static final URI CONTROL = Minio.start(Map.of("MINIO_DOMAIN", "localhost"));
    private static final Map<Job, Result> CONTROLS = new HashMap<>();

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest(name = "{0}")
    @MethodSource("stores")
    @interface OnEveryStore {}

    static Stream<DirectStore.Kind> stores() {
        String chosen = System.getProperty("interop.stores");
        return chosen == null
                ? Stream.of(DirectStore.Kind.values())
                : Stream.of(chosen.split(",", -1)).map(DirectStore.Kind::valueOf);
    }

    /**
     * A shell script. It finds the bucket and the storage prefix in {@code $ROOT}, and files to upload in {@code source/}.
     * The store starts with the file {@link #BYSTANDER}.
     *
     * @param reach the only prefix that its key is for: empty for the whole bucket, and null for an administrator
     * @param host how it names its server
     * @param unsized matches the keys whose sizes differ between runs
     */
    record Job(String script, @Nullable String reach, String host, String unsized) {
        static Job of(String script) {
            return new Job(script, null, "127.0.0.1", "");
        }

        static Job locking(String folder, String command) {
            return of("fencegate run --lock " + folder + " --s3 -- " + command);
        }

        Job withKeyFor(String prefix) {
            return new Job(script, prefix, host, unsized);
        }

        Job at(String name) {
            return new Job(script, reach, name, unsized);
        }

        Job withoutSizesOf(String keys) {
            return new Job(script, reach, host, keys);
        }
    }

    /** @param listing each key, folder markers too, with {@code *} for random names, and then its size */
    private record Result(List<String> output, List<String> listing) {
        List<String> keys() {
            return listing.stream()
                    .map(entry -> entry.replaceFirst(" \\S+$", ""))
                    .toList();
        }
    }

    private static final String BYSTANDER = "other/file";

    /** The job must print this and leave these keys, in the control and through a gateway, and with the same sizes. */
    static void check(DirectStore.Kind kind, Job job, String output, String... keys) {
        Result control = CONTROLS.computeIfAbsent(job, InteropCheck::onMinio);
        expect("the control", control, output, keys);

        Result fenced = throughGateway(kind, job);

        expect("the gateway", fenced, output, keys);
        assertThat(fenced.listing()).containsExactlyElementsOf(control.listing());
    }

    /** For a job that is meant to end otherwise than on MinIO. */
    static void checkWithoutControl(DirectStore.Kind kind, Job job, String output, String... keys) {
        expect("the gateway", throughGateway(kind, job), output, keys);
    }

    /** The keys of these names, which have spaces or line breaks between them. */
    static String[] below(String folder, String names) {
        return Stream.of(names.split("\\s+", -1)).map(folder::concat).toArray(String[]::new);
    }

    private static void expect(String where, Result result, String output, String... keys) {
        assertSoftly(softly -> {
            softly.assertThat(result.output())
                    .as("the output on %s", where)
                    .isEqualTo(output.lines().toList());
            softly.assertThat(result.keys())
                    .as("the keys on %s", where)
                    .containsExactlyInAnyOrderElementsOf(
                            Stream.concat(Stream.of(BYSTANDER), Stream.of(keys)).toList());
        });
    }

    private static Result throughGateway(DirectStore.Kind kind, Job job) {
        try (S3Rig rig = new S3Rig(kind)) {
            rig.store.write(BYSTANDER, "x");
            Map<String, String> environment = environment(rig);
            environment.put(
                    "FENCEGATE_URL",
                    "http://" + job.host() + ":" + rig.server.uri().getPort());
            if (job.reach() != null && !job.reach().isEmpty()) {
                String key = AuthFile.addKey(rig.authFile, "job", "write", List.of(job.reach()), null);
                await().ignoreExceptions().until(() -> rig.asKey(key) != null);
                environment.put("FENCEGATE_API_KEY", key);
            }
            String output = shell(job.script(), environment, workingFolder()).succeed();

            S3Credentials admin = rig.fencegate.s3Credentials();
            try (S3Client s3 = Minio.builder(rig.server.uri(), http -> http)
                    .credentialsProvider(StaticCredentialsProvider.create(
                            AwsBasicCredentials.create(admin.accessKeyId(), admin.secretAccessKey())))
                    .build()) {
                return new Result(output.lines().toList(), listing(job, s3, admin.bucket(), admin.prefix()));
            }
        }
    }

    private static Result onMinio(Job job) {
        String bucket = Scratch.unique("control");
        String endpoint = "http://" + job.host() + ":" + CONTROL.getPort();
        Map<String, String> environment = environment(bucket + "/", JOBS.resolve("control"));
        environment.putAll(Map.of(
                "AWS_ENDPOINT_URL", endpoint,
                "AWS_ALLOW_HTTP", "true",
                "RCLONE_S3_ENDPOINT", endpoint,
                "RCLONE_S3_ENV_AUTH", "true",
                "RCLONE_S3_PROVIDER", "Other"));
        if (job.reach() != null) {
            Credentials limited = credentialsFor(bucket, job.reach());
            environment.put("AWS_ACCESS_KEY_ID", limited.accessKeyId());
            environment.put("AWS_SECRET_ACCESS_KEY", limited.secretAccessKey());
            environment.put("AWS_SESSION_TOKEN", limited.sessionToken());
        }
        try (S3Client s3 = Minio.client(CONTROL)) {
            s3.createBucket(create -> create.bucket(bucket));
            s3.putObject(put -> put.bucket(bucket).key(BYSTANDER), RequestBody.fromString("x"));
            Child child = shell(job.script(), environment, workingFolder());
            assertThat(child.exitCode())
                    .as("the control's exit code, after%n%s%s", child.out(), child.err())
                    .isZero();
            return new Result(child.out().lines().toList(), listing(job, s3, bucket, ""));
        }
    }

    /** The policy is the usual one for a single prefix on AWS. */
    private static Credentials credentialsFor(String bucket, String prefix) {
        String policy = """
                {"Version": "2012-10-17", "Statement": [
                  {"Effect": "Allow", "Action": "s3:*", "Resource": "arn:aws:s3:::BUCKET/PREFIX*"},
                  {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:::BUCKET",
                   "Condition": {"StringLike": {"s3:prefix": "PREFIX*"}}}]}""".replace("BUCKET", bucket).replace("PREFIX", prefix);
        try (StsClient sts = StsClient.builder().endpointOverride(CONTROL).build()) {
            return sts.assumeRole(role -> role.roleArn("arn:minio:iam:::role/job")
                            .roleSessionName("job")
                            .policy(policy))
                    .credentials();
        }
    }

    private static List<String> listing(Job job, S3Client s3, String bucket, String prefix) {
        return s3.listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix)).contents().stream()
                .map(object -> {
                    String key = object.key()
                            .substring(prefix.length())
                            .replaceAll("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|\\d{12,}", "*");
                    return key + " " + (key.matches(job.unsized()) ? "?" : object.size());
                })
                .sorted()
                .toList();
    }

    /** For a script that has no control. */
    static Child shell(S3Rig rig, Path folder, String script) {
        return shell(script, environment(rig), folder);
    }

    private static Child shell(String script, Map<String, String> environment, Path folder) {
        environment.put("HOME", folder.toString());
        return new Child(List.of("sh", "-ec", script), environment, folder);
    }

    private static Map<String, String> environment(S3Rig rig) {
        S3Credentials place = rig.fencegate.s3Credentials();
        Map<String, String> environment = environment(place.bucket() + "/" + place.prefix(), Scratch.checkout());
        environment.put("FENCEGATE_URL", rig.server.uri().toString());
        environment.put("FENCEGATE_API_KEY", rig.admin);
        return environment;
    }

    private static Map<String, String> environment(String root, Path folderOfFencegate) {
        Path spark = TOOLS.resolve("spark-submit");
        String java = System.getProperty("java.home");
        return new HashMap<>(Map.of(
                "ROOT",
                root,
                "JOBS",
                JOBS.toString(),
                "TOOLS",
                TOOLS.toString(),
                "XDG_CACHE_HOME",
                CACHE.toString(),
                "SPARK_HOME",
                spark + "/lib/python3.12/site-packages/pyspark",
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "JAVA_HOME",
                java,
                "PATH",
                String.join(
                        ":",
                        folderOfFencegate.toString(),
                        java + "/bin",
                        spark + "/bin",
                        TOOLS + "/dask/bin",
                        System.getenv("PATH"))));
    }

    static Path workingFolder() {
        Path folder = Scratch.folder();
        try {
            Files.createDirectories(folder.resolve("source/a b"));
            Files.write(folder.resolve("source/large"), S3Rig.random(21 << 20));
            Files.writeString(folder.resolve("source/a b/é+.txt"), "text");
            Files.writeString(folder.resolve("source/empty"), "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return folder;
    }
}

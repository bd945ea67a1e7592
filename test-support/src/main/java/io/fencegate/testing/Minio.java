package io.fencegate.testing;

import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.images.builder.ImageFromDockerfile;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/** One MinIO for the whole JVM. Its credentials are those in the tests' {@code AWS_*} variables. */
public final class Minio {
    public static final String KMS_KEY = "test-key";

    private static final class Shared {
        static final URI ENDPOINT = start(Map.of());
        static final S3Client CLIENT = client(ENDPOINT);
    }

    private Minio() {}

    /** The variables that every MinIO of the tests has. The caller may add to them. */
    public static Map<String, String> environment() {
        return new HashMap<>(Map.of(
                "MINIO_ROOT_USER",
                System.getenv("AWS_ACCESS_KEY_ID"),
                "MINIO_ROOT_PASSWORD",
                System.getenv("AWS_SECRET_ACCESS_KEY"),
                "MINIO_UPDATE",
                "off",
                "MINIO_BROWSER",
                "off"));
    }

    /** Starts another MinIO, with more variables in its environment. */
    public static URI start(Map<String, String> more) {
        Map<String, String> environment = environment();
        environment.put(
                "MINIO_KMS_SECRET_KEY", KMS_KEY + ":" + Base64.getEncoder().encodeToString(new byte[32]));
        environment.put("MINIO_API_REQUESTS_MAX", "1024");
        environment.putAll(more);

        String address;
        if (Containers.AVAILABLE) {
            ImageFromDockerfile image = new ImageFromDockerfile("fencegate-minio", false)
                    .withDockerfile(Scratch.checkout().resolve("docker/minio/Dockerfile"));
            address = Containers.start(new GenericContainer<>(image).withEnv(environment), 9000);
        } else {
            address = "127.0.0.1:" + Scratch.port();
            var unused =
                    new Child(List.of("minio", "server", "--address", address, "data"), environment, Scratch.folder());
        }
        return ready(URI.create("http://" + address));
    }

    /** Waits until the S3 server at that address answers. */
    public static URI ready(URI endpoint) {
        try (S3Client client = client(endpoint)) {
            await().atMost(Duration.ofSeconds(60)).ignoreExceptions().until(() -> client.listBuckets() != null);
        }
        return endpoint;
    }

    public static URI endpoint() {
        return Shared.ENDPOINT;
    }

    public static S3Client client() {
        return Shared.CLIENT;
    }

    public static S3Client client(URI endpoint) {
        return client(endpoint, UnaryOperator.identity());
    }

    public static S3Client client(URI endpoint, UnaryOperator<SdkHttpClient> decorator) {
        return builder(endpoint, decorator).build();
    }

    public static S3ClientBuilder builder(URI endpoint, UnaryOperator<SdkHttpClient> decorator) {
        return S3Client.builder()
                .endpointOverride(endpoint)
                .httpClient(decorator.apply(Apache5HttpClient.builder()
                        .maxConnections(512)
                        .expectContinueEnabled(false)
                        .build()))
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .forcePathStyle(true)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false));
    }

    public static String newBucket() {
        String name = Scratch.unique("bucket");
        client().createBucket(create -> create.bucket(name));
        return name;
    }

    /** Temporary credentials, which can do only what the policy allows. */
    public static Credentials assumeRole(String policy) {
        try (StsClient sts = StsClient.builder().endpointOverride(endpoint()).build()) {
            return sts.assumeRole(role -> role.roleArn("arn:minio:iam:::role/test")
                            .roleSessionName("test")
                            .policy(policy))
                    .credentials();
        }
    }
}

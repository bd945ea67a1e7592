package io.fencegate.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fencegate.common.S3Settings;
import io.fencegate.common.StateFolder;
import io.fencegate.protocol.SetupException;
import io.fencegate.testing.Api;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Minio;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.S3Client;

/** Real servers that can break the promise are refused by name, for files and for leases. */
@Tag("slow")
class RefusedStoresTest {
    private static final String LOCATION = "s3://bucket/data";

    private static void open(String location, URI endpoint, boolean trust) {
        S3Store.open(Adapters.settings(location, new S3Settings(endpoint, trust, null)), check -> {})
                .close();
    }

    private static void assertRefused(String location, URI endpoint, String... words) {
        assertThatThrownBy(() -> open(location, endpoint, false))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll(words)
                .hasMessageContaining("--trust-store");
        assertThatThrownBy(() -> new S3Provider()
                        .open(Adapters.settings(location, S3Settings.at(endpoint)), StateFolder.leaseObject("ns")))
                .hasMessageContainingAll(words);
    }

    private static URI withBucket(int port) {
        URI endpoint = Minio.ready(URI.create("http://127.0.0.1:" + port));
        try (S3Client s3 = Minio.client(endpoint)) {
            await().ignoreExceptions().until(() -> s3.createBucket(create -> create.bucket("bucket")) != null);
        }
        return endpoint;
    }

    private static Child minio(int port, List<String> drives) {
        Map<String, String> environment = Minio.environment();
        environment.put("MINIO_CI_CD", "1");
        environment.put("_MINIO_SERVER_LOCAL", "127.0.0.1:" + port);
        return new Child(
                Stream.concat(Stream.of("minio", "server", "--address", "127.0.0.1:" + port), drives.stream())
                        .toList(),
                environment,
                Scratch.folder());
    }

    @Test
    void minioOnSeveralDrivesStartsOnlyIfItIsTrusted() {
        int port = Scratch.port();
        try (Child unused = minio(port, List.of("first", "second"))) {
            URI endpoint = withBucket(port);

            assertRefused(LOCATION, endpoint, "it is MinIO", "2 or more drives");
            open(LOCATION, endpoint, true);
        }
    }

    @Test
    void minioOnFourNodes() {
        List<Integer> ports = Stream.generate(Scratch::port).limit(4).toList();
        List<String> drives = ports.stream()
                .map(port -> "http://127.0.0.1:" + port + Scratch.folder())
                .toList();
        List<Child> nodes = ports.stream().map(port -> minio(port, drives)).toList();
        try {
            URI endpoint = withBucket(ports.get(0));
            await().until(() -> new Api(endpoint).get("/minio/health/cluster").status() == 200);

            assertRefused(LOCATION, endpoint, "it is MinIO", "3 or more drives");
        } finally {
            nodes.forEach(Child::close);
        }
    }

    @Test
    void minioThatHidesItsDrives() {
        DirectStore store = DirectStore.Kind.S3.fresh();
        try (FaultProxy proxy = new FaultProxy(store.server())) {
            proxy.answer("GET /minio/health", 404, "");

            assertRefused(store.location(), proxy.http(), "does not say whether it has a single drive");
        }
    }

    @Test
    void seaweedFs() {
        List<String> command = new ArrayList<>(List.of(
                "weed",
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-s3",
                "-s3.port.iceberg=0"));
        Stream.of("master", "volume", "filer")
                .forEach(part -> command.addAll(
                        List.of("-" + part + ".port=" + Scratch.port(), "-" + part + ".port.grpc=" + Scratch.port())));
        int port = Scratch.port();
        command.addAll(List.of("-s3.port=" + port, "-s3.port.grpc=" + Scratch.port()));
        try (Child unused = new Child(command, Map.of(), Scratch.folder())) {
            assertRefused(LOCATION, withBucket(port), "it is SeaweedFS", "two conditional PUTs can both win");
        }
    }

    @Test
    void garageFailsTheProbeEvenIfItIsTrusted() throws IOException {
        Path folder = Scratch.folder();
        int port = Scratch.port();
        String key = "GK" + "0".repeat(24);
        String secret = "0".repeat(64);
        Files.writeString(folder.resolve("garage.toml"), """
                metadata_dir = "meta"
                data_dir = "data"
                replication_factor = 1
                rpc_bind_addr = "127.0.0.1:%1$d"
                rpc_public_addr = "127.0.0.1:%1$d"
                rpc_secret = "%2$s"
                [s3_api]
                s3_region = "us-east-1"
                api_bind_addr = "127.0.0.1:%3$d"
                """.formatted(Scratch.port(), secret, port));
        Function<String, Child> garage =
                words -> new Child(List.of(("garage -c garage.toml " + words).split(" ", -1)), Map.of(), folder);
        try (Child unused = garage.apply("server")) {
            await().until(() -> garage.apply("status").exitCode() == 0);
            Stream.of(
                            "layout assign -z zone -c 1G "
                                    + garage.apply("node id -q").succeed().substring(0, 16),
                            "layout apply --version 1",
                            "key import --yes -n test " + key + " " + secret,
                            "bucket create bucket",
                            "bucket allow --read --write --key test bucket")
                    .forEach(step -> garage.apply(step).succeed());
            // Garage takes only keys of its own form, and the SDK prefers these properties to the environment.
            System.setProperty("aws.accessKeyId", key);
            System.setProperty("aws.secretAccessKey", secret);
            URI endpoint = URI.create("http://127.0.0.1:" + port);

            assertRefused(LOCATION, endpoint, "it is Garage", "ignores the conditions");
            assertThatThrownBy(() -> open(LOCATION, endpoint, true))
                    .hasMessageContaining(
                            "It fails this check: a PUT with If-None-Match fails if the object exists. It answered with success.");
        } finally {
            System.clearProperty("aws.accessKeyId");
            System.clearProperty("aws.secretAccessKey");
        }
    }

    @Test
    void aDirectoryBucketBeforeAnyRequest() {
        try (FaultProxy proxy = new FaultProxy(Minio.endpoint())) {
            assertRefused("s3://lake--use1-az4--x-s3/data", proxy.http(), "an S3 directory bucket");
            assertThat(proxy.requests()).isZero();
        }
    }
}

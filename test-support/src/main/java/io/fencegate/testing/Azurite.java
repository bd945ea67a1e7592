package io.fencegate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.storage.blob.BlobContainerClientBuilder;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.testcontainers.containers.GenericContainer;

/** Microsoft's Blob Storage emulator, one for the whole JVM. */
public final class Azurite {
    private static final String KEY = Base64.getEncoder().encodeToString("fencegate-test-secret".getBytes(UTF_8));

    private static final class Shared {
        static final URI ENDPOINT = start();
    }

    private Azurite() {}

    private static URI start() {
        Map<String, String> account = Map.of("AZURITE_ACCOUNTS", "test:" + KEY);
        String command =
                "azurite-blob --disableTelemetry --inMemoryPersistence --skipApiVersionCheck --silent --blobHost ";
        if (Containers.AVAILABLE) {
            GenericContainer<?> container = new GenericContainer<>("mcr.microsoft.com/azure-storage/azurite:3.35.0");
            return URI.create("http://"
                    + Containers.start(
                            container.withEnv(account).withCommand(command + "0.0.0.0 --disableProductStyleUrl"),
                            10_000));
        }
        int port = Scratch.port();
        new Child(List.of((command + "127.0.0.1 --blobPort " + port).split(" ", -1)), account, Scratch.folder())
                .awaitOutput("successfully listens");
        return URI.create("http://127.0.0.1:" + port);
    }

    public static URI endpoint() {
        return Shared.ENDPOINT;
    }

    public static String connectionString(URI endpoint) {
        return "DefaultEndpointsProtocol=http;AccountName=test;AccountKey=" + KEY + ";BlobEndpoint=" + endpoint
                + "/test";
    }

    public static String newContainer() {
        String name = Scratch.unique("container");
        new BlobContainerClientBuilder()
                .connectionString(connectionString(endpoint()))
                .containerName(name)
                .buildClient()
                .create();
        return name;
    }
}

package io.fencegate.cli.client;

import static java.util.Objects.requireNonNull;

import io.fencegate.client.Fencegate;
import io.fencegate.protocol.S3Credentials;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where Fencegate is, and the caller's token if there is one. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
final class Connection {
    @Option(
            names = "--url",
            paramLabel = "URL",
            split = ",",
            description = "The gateway; several for failover. Default: FENCEGATE_URL, or http://127.0.0.1:7400.")
    List<String> urls = new ArrayList<>();

    @Option(
            names = "--lock-url",
            paramLabel = "URL",
            split = ",",
            description = "The lock service, where it runs apart. Default: FENCEGATE_LOCK_URL.")
    List<String> lockUrls = new ArrayList<>();

    @Option(
            names = "--ca-file",
            paramLabel = "PEM",
            description = "Certificates to trust, in place of the JVM's own. Default: FENCEGATE_CA_FILE.")
    @Nullable
    Path caFile;

    static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    /** The options, as the environment in which another command reaches the same servers. */
    Map<String, String> asEnvironment() {
        Map<String, String> settings = new HashMap<>();
        BiConsumer<String, String> choose = (name, option) -> Optional.of(option)
                .filter(value -> !value.isEmpty())
                .or(() -> variable(name))
                .ifPresent(value -> settings.put(name, value));
        choose.accept("FENCEGATE_URL", String.join(",", urls));
        choose.accept("FENCEGATE_LOCK_URL", String.join(",", lockUrls));
        choose.accept(
                "FENCEGATE_CA_FILE",
                caFile == null ? "" : caFile.toAbsolutePath().toString());
        settings.putIfAbsent("FENCEGATE_URL", "http://127.0.0.1:7400");
        return settings;
    }

    S3Environment s3Environment(S3Credentials credentials) {
        return new S3Environment(credentials, asEnvironment().get("FENCEGATE_CA_FILE"));
    }

    Fencegate open() {
        Map<String, String> settings = asEnvironment();
        Function<String, List<URI>> parse = list -> Stream.of(list.split(",", -1))
                .map(url -> URI.create(url.strip()))
                .toList();
        Fencegate.Builder builder = Fencegate.builder(parse.apply(requireNonNull(settings.get("FENCEGATE_URL"))));
        Optional.ofNullable(settings.get("FENCEGATE_LOCK_URL")).map(parse).ifPresent(builder::lockService);
        Optional.ofNullable(settings.get("FENCEGATE_CA_FILE")).map(Path::of).ifPresent(builder::caFile);
        return builder.build();
    }
}

package io.fencegate.cli.client;

import io.fencegate.cli.terminal.Messages;
import io.fencegate.protocol.internal.Text;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileProperty;

/** The region that the caller's AWS tools use. A job may need it for more than S3, and the endpoint accepts any. */
final class AwsRegion {
    private AwsRegion() {}

    static Optional<String> ofCaller() {
        return Connection.variable("AWS_REGION")
                .or(() -> Connection.variable("AWS_DEFAULT_REGION"))
                .or(AwsRegion::ofProfile);
    }

    private static Optional<String> ofProfile() {
        String home = Connection.variable("HOME").orElseGet(() -> System.getProperty("user.home"));
        String named = Connection.variable("AWS_CONFIG_FILE").orElse("~/.aws/config");
        Path file = Path.of(named.startsWith("~/") ? home + named.substring(1) : named);
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        String profile = Connection.variable("AWS_PROFILE")
                .or(() -> Connection.variable("AWS_DEFAULT_PROFILE"))
                .orElse("default");
        try {
            return ProfileFile.builder()
                    .content(file)
                    .type(ProfileFile.Type.CONFIGURATION)
                    .build()
                    .profile(profile)
                    .flatMap(found -> found.property(ProfileProperty.REGION))
                    .filter(region -> !region.isBlank());
        } catch (IllegalArgumentException | IllegalStateException | UncheckedIOException e) {
            Messages.report(
                    "Cannot read a region from " + file + ", so set AWS_REGION if it matters: " + Text.rootMessage(e));
            return Optional.empty();
        }
    }
}

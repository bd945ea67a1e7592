package io.fencegate.cli;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Lets {@code FENCEGATE_S3_ENDPOINT} stand for {@code --s3-endpoint}, and so on. */
final class EnvironmentDefaults implements IDefaultValueProvider {
    static final String HELP =
            "%nEach option can also be set in the environment: --listen as FENCEGATE_LISTEN, and so on.";

    @Override
    public @Nullable String defaultValue(ArgSpec argument) {
        if (!(argument instanceof OptionSpec option) || option.usageHelp() || option.versionHelp()) {
            return null;
        }
        String value = System.getenv("FENCEGATE_"
                + option.longestName().substring(2).toUpperCase(Locale.ROOT).replace('-', '_'));
        return value == null || value.isBlank() ? null : value.strip();
    }
}

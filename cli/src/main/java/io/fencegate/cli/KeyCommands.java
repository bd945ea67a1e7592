package io.fencegate.cli;

import io.fencegate.cli.terminal.Durations;
import io.fencegate.common.ApiKeys;
import io.fencegate.common.AuthFile;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.internal.Json;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** {@code create-key}, {@code list-keys} and {@code remove-key}. Running servers notice a change of the file within a second. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
final class KeyCommands {
    private KeyCommands() {}

    abstract static class OnAuthFile implements Runnable {
        @Option(
                names = "--auth-file",
                paramLabel = "FILE",
                required = true,
                defaultValue = "${env:FENCEGATE_AUTH_FILE}",
                description = "The file that the servers read. Default: FENCEGATE_AUTH_FILE.")
        Path authFile;
    }

    @Command(
            name = "create-key",
            description = "Make an API key, print it, and add its hash to an auth file, which is created if need be.")
    static final class Create extends OnAuthFile {
        @Option(
                names = "--name",
                paramLabel = "NAME",
                required = true,
                description = "Shown as the writer of its changes, and as the owner of leases that name none.")
        String name;

        @Option(names = "--role", paramLabel = "ROLE", required = true, description = "read, write or admin.")
        String role;

        @Option(
                names = "--prefix",
                paramLabel = "PREFIX",
                description =
                        "A folder (with a final /) or a path that the key may touch. Repeatable. Default: everything.")
        List<String> prefixes = new ArrayList<>();

        @Option(
                names = "--expires",
                paramLabel = "WHEN",
                converter = Expiry.class,
                description =
                        "A time from now (90d), the start of a day in UTC (2030-01-31), or a time with its zone. Default: never.")
        @Nullable
        Instant expires;

        @Override
        public void run() {
            System.out.println(AuthFile.addKey(authFile, name, role, prefixes, expires));
        }
    }

    static final class Expiry implements ITypeConverter<Instant> {
        @Override
        public Instant convert(String typed) {
            Instant expires = parse(typed.strip());
            if (!expires.isAfter(Instant.now())) {
                throw new TypeConversionException("'" + typed + "' is not in the future");
            }
            return expires;
        }

        private static Instant parse(String text) {
            try {
                if (!text.contains("-")) {
                    return Instant.now().plus(Durations.parse(text)).truncatedTo(ChronoUnit.MILLIS);
                }
                return text.contains(":")
                        ? OffsetDateTime.parse(text.replace(' ', 'T')).toInstant()
                        : LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant();
            } catch (DateTimeParseException | TypeConversionException e) {
                throw new TypeConversionException(
                        "'" + text
                                + "' is none of a time from now (90d), a day (2030-01-31) and a time with its zone (2030-01-31T18:00Z)");
            }
        }
    }

    @Command(
            name = "list-keys",
            description = "List the names, roles, expiries and prefixes of the keys in an auth file.")
    static final class ListKeys extends OnAuthFile {
        private static final String ROW = "%-20s  %-5s  %-28s  %s%n";

        /** Without prefixes, it reaches everything. */
        record Row(
                String name,
                String role,
                List<String> prefixes,
                @Nullable Instant expires,
                boolean expired) {}

        @Option(names = "--json", description = "Print one JSON document.")
        boolean json;

        @Override
        public void run() {
            List<Row> rows = ApiKeys.load(authFile).all().stream()
                    .map(key -> new Row(
                            key.caller().name(),
                            key.caller().role().code(),
                            key.caller().prefixes().stream()
                                    .map(LockName::value)
                                    .toList(),
                            key.expires(),
                            key.hasExpired()))
                    .toList();
            if (json) {
                System.out.println(Json.text(Map.of("keys", rows)));
                return;
            }
            System.out.printf(ROW, "NAME", "ROLE", "EXPIRES", "PREFIXES");
            for (Row row : rows) {
                Instant expires = row.expires();
                System.out.printf(
                        ROW,
                        row.name(),
                        row.role(),
                        expires == null
                                ? "never"
                                : (row.expired() ? "expired " : "") + expires.truncatedTo(ChronoUnit.SECONDS),
                        row.prefixes().isEmpty() ? "(everything)" : String.join(", ", row.prefixes()));
            }
        }
    }

    @Command(
            name = "remove-key",
            description = "Withdraw an API key, and with it its S3 credentials. Its leases run out, or can be revoked.")
    static final class Remove extends OnAuthFile {
        @Parameters(paramLabel = "NAME", description = "As 'fencegate list-keys' shows it.")
        String name;

        @Override
        public void run() {
            if (name.strip().matches("fg_[0-9a-f]{64}")) {
                throw new IllegalArgumentException("NAME is the key's name, not the key itself.");
            }
            AuthFile.removeKey(authFile, name.strip());
        }
    }
}

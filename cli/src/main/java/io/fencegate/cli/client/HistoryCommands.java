package io.fencegate.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.cli.terminal.Messages;
import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Who changed this, and how do I undo it? */
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
public final class HistoryCommands {
    private HistoryCommands() {}

    /** Its time, what it was and who made it, in words. */
    static String describe(FileHistory.Change change) {
        WriterInfo writer = change.writer();
        return "%s  %s %s"
                .formatted(
                        time(change),
                        type(change),
                        writer == null
                                ? "outside Fencegate, or before it kept a history"
                                : "by %s with the key %s and token %d"
                                        .formatted(writer.owner(), keys(change), writer.number()));
    }

    private static String time(FileHistory.Change change) {
        Instant at = change.at();
        return at == null ? "unknown time" : at.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static String type(FileHistory.Change change) {
        return change.type().code() + (change.unconfirmed() ? "?" : "");
    }

    private static String keys(FileHistory.Change change) {
        return Stream.concat(Stream.ofNullable(change.writer()).map(WriterInfo::key), change.otherKeys().stream())
                .collect(Collectors.joining(","));
    }

    @Command(
            name = "history",
            description = "Show who changed a file and when, newest first. On a versioned bucket, with the versions.")
    public static final class History extends ClientCommand {
        private static final String ROW = "%-20s  %-8s  %10s  %-12s  %-28s  %-16s  %s";

        @Option(names = "--json", description = "Print one JSON document.")
        boolean json;

        @Option(
                names = {"-n", "--limit"},
                paramLabel = "N",
                defaultValue = "20",
                description = "How many changes to show. Default: ${DEFAULT-VALUE}.")
        int limit;

        @Parameters(paramLabel = "PATH")
        String path;

        @Override
        int run(Fencegate fencegate) {
            if (limit < 1) {
                throw new IllegalArgumentException("--limit must be 1 or more.");
            }
            if (path.endsWith("/")) {
                throw new IllegalArgumentException(
                        "A history belongs to a file, not a folder. List its files with 'fencegate ls'.");
            }
            List<FileHistory.Change> changes = new ArrayList<>();
            Iterator<FileHistory> pages = fencegate.inspect().historyPages(path).iterator();
            FileHistory page;
            do {
                page = pages.next();
                changes.addAll(page.changes());
            } while (changes.size() < limit && page.cursor() != null);
            List<FileHistory.Change> shown = changes.stream().limit(limit).toList();
            if (json) {
                System.out.println(Json.text(new FileHistory(shown, page.noVersions(), null)));
            } else if (shown.isEmpty()) {
                Messages.report("There is no file '" + path + "', and no change of it is remembered.");
            } else {
                print(shown, page.noVersions());
            }
            if (changes.size() > limit || page.cursor() != null) {
                Messages.report("There are older changes. Show them with --limit.");
            }
            return 0;
        }

        private static void print(List<FileHistory.Change> changes, @Nullable String noVersions) {
            System.out.println(ROW.formatted("TIME", "CHANGE", "SIZE", "KEY", "OWNER", "TOKEN", "VERSION"));
            for (FileHistory.Change change : changes) {
                WriterInfo writer = change.writer();
                System.out.println(Text.oneLine(ROW.formatted(
                        time(change),
                        type(change),
                        Objects.toString(change.size(), "-"),
                        writer == null ? "-" : keys(change),
                        writer == null ? "-" : writer.owner(),
                        writer == null ? "-" : Long.toString(writer.number()),
                        requireNonNullElse(change.version(), "-"))));
            }
            if (changes.stream().anyMatch(change -> change.writer() == null)) {
                Messages.report("A change without a key went around Fencegate, or is older than its records.");
            }
            if (changes.stream().anyMatch(FileHistory.Change::unconfirmed)) {
                Messages.report("A change with a ? was sent to the store, but has not been seen there.");
            }
            if (noVersions != null) {
                Messages.report(noVersions);
            }
        }
    }

    @Command(
            name = "restore",
            description =
                    "Bring an old version of a file back, under FENCEGATE_TOKEN or a lease of its own. It needs a versioned bucket.")
    public static final class Restore extends ClientCommand.Locking {
        @Parameters(index = "0", paramLabel = "PATH")
        String path;

        @Parameters(index = "1", paramLabel = "VERSION", description = "As 'fencegate history' shows it.")
        String version;

        @Override
        int run(Fencegate fencegate) {
            try (Lease lease = lease(fencegate, new FilePath(path).value())) {
                lease.restore(path, version);
            }
            return 0;
        }
    }
}

package io.fencegate.cli.client;

import io.fencegate.cli.terminal.Messages;
import io.fencegate.client.Content;
import io.fencegate.client.Editor;
import io.fencegate.client.Fencegate;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The short commands on files. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
public final class FileCommands {
    private FileCommands() {}

    @Command(name = "ls", description = "List files.")
    public static final class ListFiles extends ClientCommand {
        @Option(names = "--json", description = "Print one JSON document.")
        boolean json;

        @Parameters(paramLabel = "PREFIX", arity = "0..1")
        String prefix = "";

        @Override
        int run(Fencegate fencegate) {
            Stream<FileListing.Entry> files = callers.listPages(fencegate, prefix)
                    .flatMap(ListFiles::shown)
                    .takeWhile(file -> !System.out.checkError());
            if (json) {
                AtomicReference<String> separator = new AtomicReference<>("\n");
                System.out.print("{\"files\": [");
                files.forEach(file -> System.out.print(separator.getAndSet(",\n") + Json.text(file)));
                System.out.println("\n]}");
            } else {
                files.forEach(file -> System.out.printf(
                        Locale.ROOT,
                        "%s %12d  %s%n",
                        file.modified().truncatedTo(ChronoUnit.SECONDS),
                        file.size(),
                        file.path()));
            }
            return 0;
        }

        private static Stream<FileListing.Entry> shown(FileListing page) {
            for (String name : page.skipped()) {
                Messages.report("Not shown: '" + name + "' is a link, or its name is no valid path.");
            }
            return page.files().stream();
        }
    }

    /** An edit that the gateway applies, under {@code FENCEGATE_TOKEN} or a lease of its own. */
    abstract static class ServerSideEdit extends ClientCommand {
        @Parameters(index = "0", paramLabel = "PATH")
        String path;

        abstract void apply(Editor editor) throws IOException;

        @Override
        int run(Fencegate fencegate) throws IOException {
            apply(callers.covering(path).<Editor>map(lease -> lease).orElse(fencegate));
            return 0;
        }

        /** One byte past the limit, so that the gateway refuses it in its own words. */
        static byte[] bodyFrom(@Nullable Path file) throws IOException {
            try (InputStream in = file == null || isStandardStream(file) ? System.in : Files.newInputStream(file)) {
                return in.readNBytes(Limits.EDIT_BYTES + 1);
            }
        }
    }

    @Command(name = "append", description = "Add to the end of a file.")
    public static final class Append extends ServerSideEdit {
        @Parameters(index = "1", paramLabel = "FILE", arity = "0..1", description = "Default: standard input.")
        @Nullable
        Path file;

        @Override
        void apply(Editor editor) throws IOException {
            editor.append(path, bodyFrom(file));
        }
    }

    @Command(
            name = "patch",
            description = "Apply a JSON Merge Patch (an object) or a JSON Patch (an array), and print the result.")
    public static final class Patch extends ServerSideEdit {
        @Parameters(index = "1", paramLabel = "JSON", arity = "0..1", description = "Default: standard input.")
        String patch = "-";

        @Override
        void apply(Editor editor) throws IOException {
            Content operations = patch.equals("-") ? Content.of(bodyFrom(null)) : Content.of(patch);
            System.out.println(editor.patch(path, operations).stripTrailing());
        }
    }

    @Command(name = "increment", description = "Add to a number in a JSON file, and print the result.")
    public static final class Increment extends ServerSideEdit {
        @Parameters(index = "1", paramLabel = "POINTER", description = "Such as /stock/apples.")
        String pointer;

        @Parameters(index = "2", paramLabel = "AMOUNT", arity = "0..1", description = "Default: 1.")
        BigDecimal amount = BigDecimal.ONE;

        @Override
        void apply(Editor editor) {
            System.out.println(editor.increment(path, pointer, amount).stripTrailing());
        }
    }
}

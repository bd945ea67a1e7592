package io.fencegate.cli.client;

import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.client.Fencegate;
import io.fencegate.client.FileStream;
import io.fencegate.protocol.FilePath;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "get", description = "Download a file. With FENCEGATE_TOKEN, the read raises the fence.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
public final class GetCommand extends ClientCommand {
    /** What a shell reports for a program that SIGPIPE has ended. */
    private static final int EXIT_BROKEN_PIPE = 141;

    @Option(
            names = {"-r", "--recursive"},
            description = "Download everything below the folder PATH into the folder FILE.")
    boolean recursive;

    @Option(
            names = "--attributes",
            paramLabel = "LIST",
            description = "With -r, save each file's content headers and metadata in this file, for put -r.")
    @Nullable
    Path attributes;

    @Parameters(index = "0", paramLabel = "PATH")
    String path;

    @Parameters(
            index = "1",
            paramLabel = "FILE",
            arity = "0..1",
            description = "With a final /, a folder. Default: standard output.")
    @Nullable
    String file;

    @Override
    int run(Fencegate fencegate) throws IOException {
        if (recursive) {
            return getFolder(fencegate, asFolder(path), Path.of(requireNonNullElse(file, ".")));
        }
        if (attributes != null) {
            throw new IllegalArgumentException("--attributes needs -r.");
        }
        String target = requireNonNullElse(file, "-");
        try (FileStream content = open(fencegate, path)) {
            InputStream shown = Progress.of(content, path, content.version().size());
            if (target.endsWith("/") || Files.isDirectory(Path.of(target))) {
                LocalFiles.save(
                        shown,
                        Files.createDirectories(Path.of(target)).resolve(path.substring(path.lastIndexOf('/') + 1)));
            } else {
                LocalFiles.save(shown, Path.of(target.equals("-") ? LocalFiles.STANDARD_OUTPUT : target));
            }
            return 0;
        } catch (IOException e) {
            if (!StandardOutput.isBrokenPipe(e)) {
                throw e;
            }
            return EXIT_BROKEN_PIPE;
        }
    }

    private int getFolder(Fencegate fencegate, String folder, Path root) throws IOException {
        FolderTransfer transfer = new FolderTransfer();
        boolean found;
        try (Writer list = attributes == null ? Writer.nullWriter() : Files.newBufferedWriter(attributes)) {
            found = transfer.eachListed(callers.listPages(fencegate, folder), listed -> {
                String name = listed.path();
                // A valid path has no dot segments, so it cannot leave the target folder.
                String relative = new FilePath(name).value().substring(folder.length());
                Files.createDirectories(requireNonNull(root.resolve(relative).getParent()));
                try (FileStream content = open(fencegate, name)) {
                    LocalFiles.save(transfer.counted(content), root.resolve(relative));
                    list.write(AttributesFile.line(relative, content.version()));
                }
            });
        }
        if (!found) {
            throw NOT_FOUND.because("There are no files below '%s'.", folder);
        }
        return transfer.exitCode();
    }

    private FileStream open(Fencegate fencegate, String name) {
        return callers.covering(name)
                .map(lease -> lease.open(name))
                .orElseGet(() -> fencegate.open(name))
                .orElseThrow(() -> NOT_FOUND.because("There is no file '%s'.", name));
    }
}

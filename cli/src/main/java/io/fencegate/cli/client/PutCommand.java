package io.fencegate.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.client.Content;
import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import io.fencegate.protocol.FilePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "put",
        description =
                "Upload a file, or the output of a command that succeeds, under FENCEGATE_TOKEN or a lease of its own.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
public final class PutCommand extends ClientCommand.Locking {
    @Option(
            names = {"-r", "--recursive"},
            description = "Upload every file below the folder FILE into the folder PATH.")
    boolean recursive;

    @Option(names = "--content-type", paramLabel = "TYPE", description = "Default: that of the file it replaces.")
    @Nullable
    String type;

    @Option(
            names = "--attributes",
            paramLabel = "LIST",
            description = "With -r, give the files the content headers and metadata that get -r saved in this file.")
    @Nullable
    Path attributes;

    @Parameters(index = "0", paramLabel = "PATH", description = "With a final /, FILE's name is added.")
    String path;

    @Parameters(index = "1..*", paramLabel = "FILE | -- COMMAND", description = "Default: standard input.")
    List<String> source = new ArrayList<>();

    @Spec
    CommandSpec spec;

    @Override
    int run(Fencegate fencegate) throws IOException, InterruptedException {
        List<String> words = spec.commandLine().getParseResult().originalArgs();
        boolean command = words.contains("--") && words.size() - words.indexOf("--") - 1 == source.size();
        if ((command ? (source.isEmpty() || recursive) : source.size() > 1) || (attributes != null && !recursive)) {
            throw new IllegalArgumentException(
                    "Use put PATH [FILE], put PATH -- COMMAND, or put -r [--attributes LIST] PATH FOLDER.");
        }
        if (command) {
            return putOutput(fencegate, new FilePath(path).value());
        }
        Path file = Path.of(source.isEmpty() ? "-" : source.get(0));
        if (recursive != Files.isDirectory(file)) {
            throw new IllegalArgumentException(
                    recursive ? "put -r needs a local folder as FILE." : file + " is a folder. Use put -r.");
        }
        if (recursive) {
            return putFolder(fencegate, file.toRealPath(), asFolder(path));
        }
        String name = new FilePath((!isStandardStream(file) && path.endsWith("/")) ? path + file.getFileName() : path)
                .value();
        // A pipe, as from <(command), has no length and cannot be read twice.
        Content content = isStandardStream(file)
                ? Content.of(System.in)
                : Files.isRegularFile(file) ? Content.of(file) : Content.of(Files.newInputStream(file));
        try (Lease lease = lease(fencegate, name)) {
            write(lease, name, content);
        }
        return 0;
    }

    private int putOutput(Fencegate fencegate, String name) throws IOException, InterruptedException {
        Job.requireRunnable(source.get(0));
        Path output = scratchFile();
        try (Lease lease = lease(fencegate, name)) {
            int code = Job.produce(new ProcessBuilder(source).inheritIO().redirectOutput(output.toFile()), lease);
            if (code == 0) {
                write(lease, name, Content.of(output));
            }
            return code;
        }
    }

    /** No lease can hold the whole root, so there each file takes its own. */
    private int putFolder(Fencegate fencegate, Path root, String folder) throws IOException {
        FolderTransfer transfer = new FolderTransfer();
        List<Path> files = LocalTree.files(root, transfer);
        AttributesFile saved = AttributesFile.read(attributes, root, files);

        try (Lease whole = folder.isEmpty() ? null : lease(fencegate, folder)) {
            // After Ctrl-C, and after a failure that ends the command.
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(
                            () -> transfer.leaveOutUnfinished("the upload was stopped before it was confirmed.")));
            transfer.each(files, Path::toString, file -> {
                String relative = root.relativize(file).toString();
                String name = new FilePath(folder + relative).value();
                try (Lease own = whole == null ? lease(fencegate, name) : null) {
                    Content content = saved.applyTo(relative, Content.of(file)).watchedBy(transfer::counted);
                    callers.covering(name)
                            .orElseGet(() -> requireNonNullElse(own, whole))
                            .write(name, typed(content));
                }
            });
        }
        return transfer.exitCode();
    }

    private void write(Lease lease, String name, Content content) {
        lease.write(name, typed(content.watchedBy(bytes -> Progress.of(bytes, name, content.length()))));
    }

    private Content typed(Content content) {
        return type == null ? content : content.withType(type);
    }
}

package io.fencegate.cli.client;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.fencegate.cli.Main;
import io.fencegate.client.Content;
import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import io.fencegate.protocol.FilePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "put", description = "Upload a file, under FENCEGATE_TOKEN or a lease of its own.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
public final class PutCommand extends ClientCommand.Locking {
    @Option(
            names = {"-r", "--recursive"},
            description = "Upload every file below the folder FILE into the folder PATH.")
    boolean recursive;

    @Option(names = "--content-type", paramLabel = "TYPE", description = "Default: that of the file it replaces.")
    @Nullable
    String type;

    @Parameters(index = "0", paramLabel = "PATH", description = "With a final /, FILE's name is added.")
    String path;

    @Parameters(index = "1", paramLabel = "FILE", arity = "0..1", description = "Default: standard input.")
    @Nullable
    Path file;

    @Override
    int run(Fencegate fencegate) throws IOException {
        if (recursive != (file != null && Files.isDirectory(file))) {
            throw new IllegalArgumentException(
                    recursive ? "put -r needs a local folder as FILE." : file + " is a folder. Use put -r.");
        }
        if (recursive) {
            putFolder(fencegate, requireNonNull(file).toRealPath());
            return 0;
        }
        boolean named = file != null && !isStandardStream(file);
        String name = new FilePath(
                        named && path.endsWith("/")
                                ? path + requireNonNull(file).getFileName()
                                : path)
                .value();
        Content content = named ? content(requireNonNull(file), name) : Content.of(Progress.of(System.in, name, -1));
        try (Lease lease = lease(fencegate, name)) {
            write(lease, name, content);
        }
        return 0;
    }

    private void putFolder(Fencegate fencegate, Path root) throws IOException {
        String folder = asFolder(path);
        try (Lease lease = lease(fencegate, folder);
                Stream<Path> tree = Files.walk(root)) {
            for (Iterator<Path> files = tree.iterator(); files.hasNext(); ) {
                Path local = files.next();
                if (Files.isRegularFile(local)) {
                    String name = folder + root.relativize(local);
                    write(lease, name, content(local, name));
                } else if (!Files.isDirectory(local, NOFOLLOW_LINKS)) {
                    Main.report("Left out " + local + ", which is neither a file nor a real folder.");
                }
            }
        }
    }

    private void write(Lease lease, String name, Content content) {
        lease.write(name, type == null ? content : content.withType(type));
    }

    /** A pipe, as from {@code <(command)}, has no length and cannot be read twice. */
    private static Content content(Path local, String name) throws IOException {
        if (!Files.isRegularFile(local)) {
            return Content.of(Progress.of(Files.newInputStream(local), name, -1));
        }
        long size = Files.size(local);
        return Content.of(() -> Progress.of(Files.newInputStream(local), name, size), size);
    }
}

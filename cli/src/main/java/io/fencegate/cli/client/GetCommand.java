package io.fencegate.cli.client;

import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.client.Fencegate;
import io.fencegate.client.FileStream;
import io.fencegate.client.Lease;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Secrets;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "get", description = "Download a file. With FENCEGATE_TOKEN, the read raises the fence.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
public final class GetCommand extends ClientCommand {
    @Option(
            names = {"-r", "--recursive"},
            description = "Download everything below the folder PATH into the folder FILE.")
    boolean recursive;

    @Parameters(index = "0", paramLabel = "PATH")
    String path;

    @Parameters(index = "1", paramLabel = "FILE", arity = "0..1", description = "Default: standard output.")
    @Nullable
    Path file;

    @Override
    int run(Fencegate fencegate) throws IOException {
        Optional<Lease> lease = Connection.callersLease(fencegate);
        Function<String, FileStream> open =
                name -> (lease.isPresent() ? lease.get().open(name) : fencegate.open(name))
                        .orElseThrow(() -> NOT_FOUND.because("There is no file '%s'.", name));
        if (recursive) {
            String folder = asFolder(path);
            AtomicBoolean leftOut = new AtomicBoolean();
            Iterator<FileListing.Entry> entries = fencegate
                    .listPages(folder)
                    .flatMap(page -> {
                        page.skipped().forEach(FileCommands::reportSkipped);
                        leftOut.compareAndSet(false, !page.skipped().isEmpty());
                        return page.files().stream();
                    })
                    .iterator();
            if (!entries.hasNext()) {
                throw NOT_FOUND.because("There are no files below '%s'.", folder);
            }
            while (entries.hasNext()) {
                // A valid path has no dot segments, so it cannot leave the target folder.
                String name = new FilePath(entries.next().path()).value();
                Path target = requireNonNullElse(file, Path.of(".")).resolve(name.substring(folder.length()));
                Files.createDirectories(requireNonNull(target.getParent()));
                save(open.apply(name), name, target);
            }
            return leftOut.get() ? 1 : 0;
        } else if (file == null || isStandardStream(file)) {
            try (FileStream content = open.apply(path);
                    InputStream shown =
                            Progress.of(content, path, content.version().size())) {
                shown.transferTo(new FileOutputStream(FileDescriptor.out));
            }
        } else {
            save(
                    open.apply(path),
                    path,
                    Files.isDirectory(file) ? file.resolve(path.substring(path.lastIndexOf('/') + 1)) : file);
        }
        return 0;
    }

    /** A download that breaks off leaves the old local file as it was. */
    private static void save(FileStream download, String name, Path target) throws IOException {
        try (InputStream content =
                Progress.of(download, name, download.version().size())) {
            boolean exists = Files.exists(target);
            if (exists && !Files.isRegularFile(target)) {
                copy(content, target);
                return;
            }
            Path real = exists ? target.toRealPath() : target;
            Path draft = Files.createFile(real.resolveSibling(".fencegate-" + Secrets.random()));
            draft.toFile().deleteOnExit();
            if (exists) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(real));
            }
            copy(content, draft);
            Files.move(draft, real, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private static void copy(InputStream content, Path target) throws IOException {
        try (OutputStream out = Files.newOutputStream(target)) {
            content.transferTo(out);
        }
    }
}

package io.fencegate.cli.client;

import static io.fencegate.protocol.ProblemCode.NOT_FOUND;

import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import io.fencegate.protocol.LockName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code cp} and {@code mv}. The bytes do not pass through this process. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
public abstract class CopyCommand extends ClientCommand.Locking {
    @Option(
            names = {"-r", "--recursive"},
            description = "Take every file below the folder SOURCE to the same place below the folder TARGET.")
    boolean recursive;

    @Parameters(index = "0", paramLabel = "SOURCE")
    String source;

    @Parameters(index = "1", paramLabel = "TARGET", description = "With a final /, a single file keeps its name.")
    String target;

    abstract void apply(Lease lease, String from, String to);

    @Command(
            name = "cp",
            description = "Copy a file inside the storage, under FENCEGATE_TOKEN or one lease on both paths.")
    public static final class Copy extends CopyCommand {
        @Override
        void apply(Lease lease, String from, String to) {
            lease.copy(from, to);
        }
    }

    @Command(
            name = "mv",
            description =
                    "Copy a file and then delete it, under FENCEGATE_TOKEN or one lease on both paths. A crash can leave it in both places, but never in neither.")
    public static final class Move extends CopyCommand {
        @Override
        void apply(Lease lease, String from, String to) {
            lease.move(from, to);
        }
    }

    @Override
    int run(Fencegate fencegate) {
        String folder = new LockName(asFolder(source)).value();
        if (source.endsWith("/") || FolderTransfer.isFolder(fencegate, folder)) {
            if (!recursive) {
                throw new IllegalArgumentException("'" + source + "' is a folder. Add -r.");
            }
            return wholeFolder(fencegate, folder, new LockName(asFolder(target)).value());
        }
        String to = target.endsWith("/") ? target + source.substring(source.lastIndexOf('/') + 1) : target;
        try (Lease lease = lease(fencegate, to, source)) {
            apply(lease, source, to);
        }
        return 0;
    }

    private int wholeFolder(Fencegate fencegate, String from, String to) {
        if (from.startsWith(to) || to.startsWith(from)) {
            throw new IllegalArgumentException(
                    "'%s' and '%s' overlap, so files would overwrite others that are still to be read."
                            .formatted(from, to));
        }
        FolderTransfer transfer = new FolderTransfer();
        try (Lease lease = lease(fencegate, to, from)) {
            boolean found =
                    transfer.eachListed(callers.covering(from).orElse(lease).listWithMarkers(from), file -> {
                        apply(lease, file.path(), to + file.path().substring(from.length()));
                        transfer.progress(0, file.size());
                    });
            if (!found) {
                throw NOT_FOUND.because("There are no files below '%s'.", from);
            }
        }
        return transfer.exitCode();
    }
}

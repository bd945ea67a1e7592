package io.fencegate.cli.client;

import io.fencegate.cli.terminal.Messages;
import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import io.fencegate.protocol.LockName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "rm", description = "Delete a file, under FENCEGATE_TOKEN or a lease of its own.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
public final class RemoveCommand extends ClientCommand.Locking {
    @Option(
            names = {"-r", "--recursive"},
            description = "Delete every file below the folder PATH, under one lease.")
    boolean recursive;

    @Parameters(paramLabel = "PATH")
    String path;

    @Override
    int run(Fencegate fencegate) {
        String folder = new LockName(asFolder(path)).value();
        if (recursive && (path.endsWith("/") || FolderTransfer.isFolder(fencegate, folder))) {
            return removeFolder(fencegate, folder);
        }
        if (!path.endsWith("/")) {
            try (Lease lease = lease(fencegate, path)) {
                if (lease.stat(path).isPresent()) {
                    lease.delete(path);
                    return 0;
                }
            }
        }
        if (path.endsWith("/") || path.contains("*") || FolderTransfer.isFolder(fencegate, folder)) {
            Messages.report("Nothing was deleted: there is no file '" + path
                    + "'. rm takes no wildcards, and deletes a folder with -r.");
            return 1;
        }
        Messages.report("There is no file '" + path + "', so there was nothing to delete.");
        return 0;
    }

    private int removeFolder(Fencegate fencegate, String folder) {
        FolderTransfer transfer = new FolderTransfer();
        boolean found;
        try (Lease lease = lease(fencegate, folder)) {
            found = transfer.eachListed(
                    lease.listWithMarkers(folder),
                    file -> callers.covering(file.path()).orElse(lease).delete(file.path()));
        }
        if (!found) {
            Messages.report("There are no files below '" + folder + "', so there was nothing to delete.");
        }
        return transfer.exitCode();
    }
}

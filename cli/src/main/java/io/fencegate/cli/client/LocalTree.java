package io.fencegate.cli.client;

import io.fencegate.protocol.internal.Text;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Finds the files below a local folder. A link to a file counts as that file; a link to a folder is left out. */
final class LocalTree extends SimpleFileVisitor<Path> {
    private final FolderTransfer transfer;
    private final List<Path> files = new ArrayList<>();

    private LocalTree(FolderTransfer transfer) {
        this.transfer = transfer;
    }

    static List<Path> files(Path root, FolderTransfer transfer) throws IOException {
        LocalTree tree = new LocalTree(transfer);
        Files.walkFileTree(root, tree);
        Collections.sort(tree.files);
        return tree.files;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
        // Java reads each byte that is not UTF-8 as U+FFFD, so two such names would become one path.
        if (!Path.of(file.toString()).equals(file)) {
            transfer.leaveOut(file.toUri().getRawPath(), "its name is not UTF-8.");
        } else if (Files.isRegularFile(file)) {
            files.add(file);
        } else {
            transfer.leaveOut(
                    file.toString(),
                    Files.isDirectory(file) ? "it is a link to a folder." : "it is not a regular file.");
        }
        return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException failure) {
        transfer.leaveOut(file.toString(), Text.rootMessage(failure));
        return FileVisitResult.CONTINUE;
    }
}

package io.fencegate.storage.hdfs;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Failures;
import java.util.List;
import java.util.function.LongPredicate;

/** Prepares the place of a new file. Nothing here can touch a file, so it needs no fence. */
final class Folders {
    private final Hdfs hdfs;

    Folders(Hdfs hdfs) {
        this.hdfs = hdfs;
    }

    /** Creates the folders above the path and removes empty ones in its place, or fails with {@code path-conflict}. */
    void makeRoom(FilePath path) {
        List<FilePath> ancestors = path.ancestors();
        if (!ancestors.isEmpty()
                && !hdfs.mkdirs(ancestors.get(ancestors.size() - 1).value())) {
            throw ancestors.stream()
                    .filter(ancestor -> hdfs.status(ancestor.value())
                            .filter(node -> !node.folder())
                            .isPresent())
                    .findFirst()
                    .map(file -> Failures.fileInTheWay(path, file))
                    .orElseGet(() -> Failures.contended(path));
        }
        hdfs.status(path.value()).filter(Hdfs.Node::folder).ifPresent(folder -> {
            // Look first, so that a refusal removes nothing.
            eachFolder(path, path.value(), folder, id -> true);
            eachFolder(path, path.value(), folder, hdfs::deleteEmptyFolder);
        });
    }

    /** Acts on a tree of folders from the leaves up, and fails at the first file. */
    private void eachFolder(FilePath wanted, String path, Hdfs.Node node, LongPredicate action) {
        if (node.folder()) {
            hdfs.forEachChild(path, child -> eachFolder(wanted, path + "/" + child.name(), child, action));
        }
        if (!node.folder() || !action.test(node.id())) {
            throw Failures.folderInTheWay(wanted);
        }
    }
}

package io.fencegate.storage.hdfs;

import static io.fencegate.protocol.ProblemCode.DAMAGED;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Failures;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Prepares the place of a new file. Nothing here can touch a file, so it needs no fence. */
final class Folders {
    private record Folder(String path, Hdfs.Node node) {}

    private final Hdfs hdfs;
    private final EmptyFolders emptyFolders;

    Folders(Hdfs hdfs, Supplier<String> ids) {
        this.hdfs = hdfs;
        this.emptyFolders = new EmptyFolders(hdfs, ids);
    }

    /** Those that a direct create of the path would give. */
    Protections protectionsOfNewFile(FilePath path) {
        Folder nearest = nearestAbove(path);
        return hdfs.protections(nearest.path(), nearest.node());
    }

    /** Creates the folders above the path and removes empty ones in its place, or fails with {@code path-conflict}. Says whether the path's own folder had to be made. */
    boolean makeRoom(FilePath path) {
        String parent = parent(path.value());
        boolean missing = !parent.isEmpty() && !nearestAbove(path).path().equals(parent);
        if (missing && !hdfs.mkdirs(parent)) {
            nearestAbove(path);
            throw Failures.contended(path);
        }
        hdfs.status(path.value()).filter(Hdfs.Node::folder).ifPresent(folder -> {
            // Look first, so that a refusal removes nothing.
            eachFolder(path, path.value(), folder, empty -> {});
            hdfs.status(path.value()).ifPresent(still -> eachFolder(path, path.value(), still, emptyFolders::remove));
        });
        return missing;
    }

    /** The innermost folder above the path that exists. Fails with {@code path-conflict} if a file is there instead. */
    private Folder nearestAbove(FilePath path) {
        String folder = path.value();
        do {
            folder = parent(folder);
            Hdfs.Node node = hdfs.status(folder).orElse(null);
            if (node != null && !node.folder()) {
                throw Failures.fileInTheWay(path, new FilePath(folder));
            }
            if (node != null && !emptyFolders.removeIfSeal(folder, node)) {
                return new Folder(folder, node);
            }
        } while (!folder.isEmpty());
        throw DAMAGED.because("The storage folder is missing.");
    }

    private static String parent(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    /** Acts on a tree of folders from the leaves up, and fails at the first file. */
    private void eachFolder(FilePath wanted, String path, Hdfs.Node node, Consumer<String> action) {
        if (!node.folder()) {
            throw path.equals(wanted.value()) ? Failures.writeConflict(wanted) : Failures.folderInTheWay(wanted);
        }
        if (!emptyFolders.removeIfSeal(path, node)) {
            Hdfs.Page page;
            String done = "";
            do {
                page = hdfs.children(path, done);
                for (Hdfs.Node child : page.nodes()) {
                    eachFolder(wanted, path + "/" + child.name(), child, action);
                    done = child.name();
                }
            } while (page.more() && !page.nodes().isEmpty());
            action.accept(path);
        }
    }
}

package io.fencegate.storage.hdfs;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes an empty folder, and can never take a file with it, however long it stalls at any step.
 *
 * <p>No single HDFS call does that. A delete also takes a file that has the folder's name by then, and a rename also
 * takes a file that was just created inside. So there are two steps:
 *
 * <ol>
 *   <li>Rename a <i>seal</i> over the folder, which HDFS allows only while the folder is empty. A seal is a folder that
 *       takes no new children. Its one child has a unique name, and keeps other seals from replacing it.
 *   <li>Rename the seal away, to a place named after that child. That place stays taken, so only one such rename can ever succeed. Whoever meets
 *       a seal makes the same rename, so a gateway that died blocks nobody.
 * </ol>
 */
record EmptyFolders(Hdfs hdfs, Supplier<String> ids) {
    private static final Logger LOG = LoggerFactory.getLogger(EmptyFolders.class);
    private static final String MARKER = FilePath.RESERVED + ".seal.";
    private static final short OWNER_ONLY = 0b111_000_000;

    /** Leaves the folder alone if it is not empty. */
    void remove(String folder) {
        String id = ids.get();
        String seal = workshop(id) + "/seal";
        hdfs.mkdirs(seal + "/" + MARKER + id);
        hdfs.seal(seal);
        // False can be the answer to a repeat of a rename that succeeded. The seal then is no longer at home.
        if (hdfs.rename(seal, folder, true) || hdfs.status(seal).isEmpty()) {
            takeAway(folder, id);
        } else {
            tidy(seal, workshop(id));
        }
    }

    /** Removes the folder if it is a seal, and says whether it looked like one. */
    boolean removeIfSeal(String folder, Hdfs.Node node) {
        if (!node.folder() || node.access().permission() != Hdfs.SEALED) {
            return false;
        }
        List<Hdfs.Node> children = hdfs.list(folder).orElse(List.of());
        if (children.size() != 1 || !children.get(0).name().startsWith(MARKER)) {
            return false;
        }
        takeAway(folder, children.get(0).name().substring(MARKER.length()));
        return true;
    }

    /** The emptied seal stays where it lands. Deleting its parent would not do, because a late mkdirs could bring that back. */
    private void takeAway(String folder, String id) {
        String taken = workshop(id) + "/taken";
        if (hdfs.rename(folder, taken, false)) {
            tidy(taken, taken + "/" + MARKER + id);
        }
    }

    private void tidy(String seal, String unwanted) {
        try {
            hdfs.setPermission(seal, OWNER_ONLY);
            hdfs.delete(unwanted);
        } catch (ProblemException e) {
            LOG.warn("Left the empty folders in {}: {}", unwanted, e.getMessage());
        }
    }

    private static String workshop(String id) {
        return Claims.DRAFTS + id;
    }
}

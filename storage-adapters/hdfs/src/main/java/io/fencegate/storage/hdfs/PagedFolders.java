package io.fencegate.storage.hdfs;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.ChildSelection;
import io.fencegate.storage.ChildSelection.Child;
import io.fencegate.storage.ChildSelection.Kind;
import io.fencegate.storage.TreeListing;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Reads folders for a listing, through the NameNode's own pages.
 *
 * <p>Its order is not ours: a byte that is not ASCII comes before all that are. So a scan cannot simply start at the
 * position. It starts at the beginning, and jumps over ASCII names one character of the position at a time.
 */
record PagedFolders(Hdfs hdfs) implements TreeListing.Folders {
    @Override
    public void scan(String folder, ChildSelection selection, String listingId) {
        if (!HdfsStore.canHold(folder)) {
            return;
        }
        String start = Collections.max(List.of(selection.prefix(), selection.after()), Text.BYTE_ORDER);
        for (String after = ""; ; ) {
            Hdfs.Page page = hdfs.children(folder, after);
            for (Hdfs.Node node : page.nodes()) {
                selection.offer(new Child(
                        node.name(),
                        node.folder() ? Kind.FOLDER : Kind.FILE,
                        node.size(),
                        node.modified(),
                        HdfsFile.listedEtag(node)));
                after = node.name();
            }
            // All that the NameNode has after an ASCII name follows that name in our order too.
            if (!page.more()
                    || page.nodes().isEmpty()
                    || (US_ASCII.newEncoder().canEncode(after) && selection.endsBefore(after))) {
                return;
            }
            after = jump(after, start);
        }
    }

    /** From {@code part-00999} toward {@code part-57000}, that is to just before {@code part-5}. */
    private static String jump(String name, String start) {
        int differs = Arrays.mismatch(name.toCharArray(), start.toCharArray());
        if (differs < 0
                || differs >= Math.min(name.length(), start.length())
                || name.charAt(differs) > start.charAt(differs)
                || start.charAt(differs) > 0x7f) {
            return name;
        }
        String target = start.substring(0, differs) + (char) (start.charAt(differs) - 1) + '\u007f';
        return name.startsWith(target) ? name : target;
    }
}

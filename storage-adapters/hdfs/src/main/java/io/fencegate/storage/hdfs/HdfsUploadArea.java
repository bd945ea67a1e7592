package io.fencegate.storage.hdfs;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Body;
import io.fencegate.storage.S3Headers;
import io.fencegate.storage.UploadArea;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Uploads as folders that only the gateway's user can enter. An item is written under a draft's name, and then renamed.
 *
 * @param protectionsOf gives the protections that the next version of a path would get
 */
record HdfsUploadArea(Hdfs hdfs, Consumer<FilePath> requireChangeable, Function<FilePath, Protections> protectionsOf)
        implements UploadArea {
    private static final short OWNER_ONLY = 0b111_000_000;
    private static final String AREA = FOLDER.substring(0, FOLDER.length() - 1);

    @Override
    public void put(
            String upload,
            FilePath target,
            @Nullable FilePath source,
            Map<String, String> s3Headers,
            Body body,
            Supplier<String> name) {
        requireChangeable.accept(target);
        S3Headers.requireNone(s3Headers);
        Protections protections = protectionsOf.apply(requireNonNullElse(source, target));
        String draft = FOLDER + upload + "/draft." + Secrets.random();
        hdfs.mkdirs(FOLDER + upload);
        hdfs.setPermission(FOLDER + upload, OWNER_ONLY);
        boolean renamed = false;
        try {
            hdfs.create(draft, body.open(), protections, written -> "{}");
            renamed = hdfs.rename(draft, FOLDER + upload + "/" + name.get(), false);
        } finally {
            if (!renamed) {
                hdfs.delete(draft);
            }
        }
        if (!renamed) {
            throw UNAVAILABLE.because("HDFS did not keep a part of the upload of '%s'. Try again.", target);
        }
    }

    @Override
    public Optional<InputStream> open(String upload, String name) {
        String path = FOLDER + upload + "/" + name;
        return hdfs.status(path).flatMap(file -> hdfs.open(path, file, 0));
    }

    @Override
    public List<Item> items(String upload, String prefix) {
        return children(FOLDER + upload, prefix).stream()
                .map(file -> new Item(file.name(), file.size(), file.modified()))
                .toList();
    }

    @Override
    public List<String> uploads(String prefix) {
        return children(AREA, prefix).stream().map(Hdfs.Node::name).toList();
    }

    /** No name equals the prefix, and all are ASCII, so those with the prefix come right after it. */
    private List<Hdfs.Node> children(String folder, String prefix) {
        List<Hdfs.Node> found = new ArrayList<>();
        for (String after = prefix; ; ) {
            Hdfs.Page page = hdfs.children(folder, after);
            for (Hdfs.Node child : page.nodes()) {
                if (!child.name().startsWith(prefix) || found.size() == MOST_LISTED) {
                    return found;
                }
                found.add(child);
                after = child.name();
            }
            if (!page.more() || page.nodes().isEmpty()) {
                return found;
            }
        }
    }

    @Override
    public void removeItem(String upload, String name) {
        hdfs.delete(FOLDER + upload + "/" + name);
    }

    @Override
    public void remove(String upload) {
        hdfs.delete(FOLDER + upload);
    }
}

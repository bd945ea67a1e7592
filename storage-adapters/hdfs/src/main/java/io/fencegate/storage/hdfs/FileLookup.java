package io.fencegate.storage.hdfs;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fencegate.common.StoredJson;
import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Failures;
import io.fencegate.storage.hdfs.HdfsFile.Metadata;
import java.util.Optional;

/** Finds the file at a path, with its own metadata and no other file's. */
final class FileLookup {
    private static final int ATTEMPTS = 16;
    private static final int FILES_KEPT = 1024;

    /** A file's attribute is set before the file is put in place, and never changes. */
    private final Cache<Hdfs.Node, HdfsFile> known = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(FILES_KEPT)
            .build();

    private final Hdfs hdfs;

    FileLookup(Hdfs hdfs) {
        this.hdfs = hdfs;
    }

    /** Spares the next look at a file that this gateway has staged for the path two calls. */
    void expect(FilePath path, Hdfs.Node staged, Metadata metadata) {
        String name = path.value().substring(path.value().lastIndexOf('/') + 1);
        var node = new Hdfs.Node(
                name, staged.id(), false, staged.size(), staged.modified(), staged.access(), staged.layout());
        known.put(node, new HdfsFile(node, metadata));
    }

    /** Status and attribute are two calls. They are about one file if the path has the same inode before and after. */
    Optional<HdfsFile> at(FilePath path) {
        Hdfs.Node node = hdfs.status(path.value()).orElse(null);
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            if (node == null || node.folder()) {
                return Optional.empty();
            }
            HdfsFile cached = known.getIfPresent(node);
            if (cached != null) {
                return Optional.of(cached);
            }
            Optional<String> json = hdfs.metadata(path.value());
            long id = node.id();
            node = hdfs.status(path.value()).orElse(null);
            if (node != null && node.id() == id) {
                String what = "the attribute " + HadoopHdfs.ATTRIBUTE + " of '" + path + "'";
                var metadata = json.map(text -> StoredJson.read(text, Metadata.class, Metadata.FORMAT, what));
                HdfsFile file = new HdfsFile(node, metadata.orElse(null));
                known.put(node, file);
                return Optional.of(file);
            }
        }
        throw Failures.contended(path);
    }
}

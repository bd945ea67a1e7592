package io.fencegate.storage.hdfs;

import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The HDFS calls that the protocol is made of. Paths are relative to the storage root.
 *
 * <p>A call that gets no usable answer fails with {@code unavailable}. It may have been carried out, or may be later.
 */
interface Hdfs extends AutoCloseable {
    /** A file or folder. Its id is never given to another one. */
    record Node(String name, long id, boolean folder, long size, Instant modified, Access access) {}

    record Access(short permission, String group, boolean hasAcl) {}

    Optional<Node> status(String path);

    /** The children of a small folder, as of one instant. Empty if there is no such folder. */
    Optional<List<Node>> list(String folder);

    /** The children of a folder of any size. */
    void forEachChild(String folder, Consumer<Node> visitor);

    /** Creates the folder and its parents. False if a file is in the way. */
    boolean mkdirs(String folder);

    /**
     * Renames atomically. False if the source or the target's parent is missing, or the target exists and may not be overwritten. A file never overwrites a folder, nor a folder a file. Hadoop repeats calls after a failover,
     * so false can also be the answer to a repeat of a rename that succeeded.
     */
    boolean rename(String source, String target, boolean overwrite);

    /** Writes and closes a new file, with the access rights of {@code like}, and gives its size. Fails if the parent is missing. */
    long create(String path, InputStream content, @Nullable Node like, @Nullable String metadata);

    /** Empty if the file has none, and perhaps if it is gone. */
    Optional<String> metadata(Node file);

    /** Reads that very file, whatever replaces it. Empty if it is gone. */
    Optional<InputStream> open(long id, long offset);

    /** Succeeds if there is nothing to delete. */
    void delete(String path);

    /** False if the folder is not empty. Going by id means that a file of the same name is never taken. */
    boolean deleteEmptyFolder(long id);

    @Override
    void close();
}

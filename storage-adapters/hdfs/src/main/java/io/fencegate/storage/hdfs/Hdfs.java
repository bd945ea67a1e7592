package io.fencegate.storage.hdfs;

import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.jspecify.annotations.Nullable;

/**
 * The HDFS calls that the protocol is made of. Paths are relative to the storage root.
 *
 * <p>A call that fails may have been carried out, or may be later. No call goes by inode id: once a snapshot holds a
 * replaced file, its id leads to the file's successor.
 */
interface Hdfs extends AutoCloseable {
    /** A file or folder. Its id is never given to another one. */
    record Node(String name, long id, boolean folder, long size, Instant modified, Access access, Layout layout) {}

    record Access(short permission, String owner, String group, boolean hasAcl, boolean encrypted) {}

    /** How a file's blocks are stored. A storage policy of 0 is the cluster's default. */
    record Layout(
            short replication, long blockSize, @Nullable ErasureCodingPolicy erasureCoding, byte storagePolicy) {}

    /** The permission of a folder after {@link #seal}. */
    short SEALED = 0b1_101_101_101;

    record Page(List<Node> nodes, boolean more) {}

    Optional<Node> status(String path);

    /** The children of a small folder, as of one instant. Empty if there is no such folder. */
    Optional<List<Node>> list(String folder);

    /** One page of a folder of any size, from after a name. HDFS orders names by their bytes as signed numbers. */
    Page children(String folder, String after);

    /** Creates the folder and its parents. False if a file is in the way. */
    boolean mkdirs(String folder);

    /**
     * Renames atomically. False if the source or the target's parent is missing, or the target exists and may not be overwritten. A file never overwrites a folder, nor a folder a file. Hadoop repeats calls after a failover,
     * so false can also be the answer to a repeat of a rename that succeeded.
     */
    boolean rename(String source, String target, boolean overwrite);

    /** Those of a file, or for a folder those that a new file in it gets. */
    Protections protections(String path, Node node);

    /**
     * Writes and closes a new file, and gives it as it then is. Fails if the parent is missing.
     *
     * @param metadata gives Fencegate's attribute, once the file has its final size and time
     */
    Node create(String path, InputStream content, Protections protections, Function<Node, String> metadata);

    /** The same, for a small file of Fencegate's own. */
    void create(String path, byte[] content);

    /** Fencegate's attribute on whichever file or folder is there now. */
    Optional<String> metadata(String path);

    /** Sets that attribute on a folder. Succeeds if there is no such folder. */
    void label(String folder, String metadata);

    /** Reads that very file: the stream fails before it would give a byte of another. Empty if it is no longer there. */
    Optional<InputStream> open(String path, Node file, long offset);

    /** Succeeds if there is nothing to delete. */
    void delete(String path);

    /** For Fencegate's own folders, whose names no file can take. Succeeds if it is missing or not empty. */
    void deleteIfEmpty(String folder);

    /** Tries to close a folder that has one child to any further ones, by its mode and by a quota. */
    void seal(String folder);

    /** Whether the NameNode would refuse this user a new child in a sealed folder. False if there is no such folder. */
    boolean isClosed(String folder);

    /** Succeeds if there is no such folder. */
    void setPermission(String folder, short permission);

    @Override
    void close();
}

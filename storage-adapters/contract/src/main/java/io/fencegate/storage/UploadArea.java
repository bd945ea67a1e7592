package io.fencegate.storage;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.RefusedException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The private place where the parts of multipart uploads wait, under {@code _fencegate/uploads/}. Each upload is a folder
 * of items that never change. Nothing here can touch a file, so nothing needs a fence.
 *
 * <p>Names are plain ASCII that the gateway makes up. Each method can fail as those of {@link FileStore} do.
 */
public interface UploadArea {
    /** Relative to the storage root. */
    String FOLDER = FilePath.RESERVED + "/uploads/";

    /** No listing gives more names than this. */
    int MOST_LISTED = 30_000;

    /** One item, with the time at which it was stored, by the store's clock. */
    record Item(String name, long size, Instant modified) {}

    /**
     * Stores an item, whole or not at all. It is no easier to read than its target or its source, and as well encrypted.
     *
     * @param target the file that the upload is for
     * @param source the file that its bytes are copied from, if there is one
     * @param s3Headers those that the upload asks for
     * @param name asked once the body has ended, so it may depend on the body. It must be new.
     * @throws RefusedException with {@code bad-path}, if the store cannot hold the target. What the body throws is passed on.
     */
    void put(
            String upload,
            FilePath target,
            @Nullable FilePath source,
            Map<String, String> s3Headers,
            Body body,
            Supplier<String> name);

    /** Empty if there is no such item. The caller closes it. */
    Optional<InputStream> open(String upload, String name);

    /** The upload's items whose names start with the prefix, in no order. */
    List<Item> items(String upload, String prefix);

    /** The uploads whose names start with the prefix, in no order. */
    List<String> uploads(String prefix);

    /** Removes one item, and succeeds if there is none. Its name must not be the start of another's. */
    void removeItem(String upload, String name);

    /** Removes the upload and its items, and succeeds if there is none. */
    void remove(String upload);
}

package io.fencegate.storage;

import io.fencegate.protocol.DamagedStateException;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.TemporaryException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Plain files, each guarded by a {@link Fence}. It is safe to use from many threads.
 *
 * <p>Once any method has admitted a fence on a path, no change under an older fence ever takes effect there, however
 * long its process was stalled and at whatever point. A change has two steps: it is staged here, and applied by
 * {@link StagedChange#commit}. The {@linkplain FilePath#isMarker marker} of a folder is a file like any other, except in listings.
 *
 * <p>No method of this interface changes a file. Beside the failures that it names, each can fail with:
 *
 * <ul>
 *   <li>{@link RefusedException} ({@code bad-path}), if the store cannot hold that path;
 *   <li>{@link TemporaryException}, if the store does not answer, or too many requests work on the path;
 *   <li>{@link StoreRefusedException}, if the store says no for good;
 *   <li>{@link DamagedStateException}, if the path's fence cannot be read.
 * </ul>
 */
public interface FileStore extends AutoCloseable {
    /**
     * Makes the fence the path's own, whether or not the file exists. What is read afterwards includes every change
     * that an older fence will ever make.
     *
     * @throws RefusedException with {@code stale-token}, if the path's fence is newer
     */
    void raise(FilePath path, Fence fence);

    /** The path's fence, or nothing if no token has touched it. It outlives the file, until it is {@linkplain #collect collected}. */
    Optional<Fence> fence(FilePath path);

    /** The file's present version. Empty if there is no file, which includes a folder of that name. */
    Optional<FileInfo> stat(FilePath path);

    /**
     * Opens one version of a file. If the file is replaced meanwhile, the stream goes on with that version or fails; it
     * never mixes two. Empty if there is no file, and possibly if the span starts past its end.
     */
    Optional<OpenFile> open(FilePath path, Span span);

    /** That version of the file, with all the {@link Digests} that are kept of it. On S3, that can take a request. */
    default FileInfo withDigests(FilePath path, FileInfo version) {
        return version;
    }

    /** As {@link #raise} and then {@link #open} of the whole file, which a store may be able to do at once. */
    default Optional<OpenFile> raiseAndOpen(FilePath path, Fence fence) {
        raise(path, fence);
        return open(path, Span.ALL);
    }

    /** A version that the next edit may start from without reading the file, if the store keeps one. It sends no request. */
    default Optional<LastEdit> lastEdit(FilePath path) {
        return Optional.empty();
    }

    /**
     * Checks the condition, and stores the new version where no reader sees it. The commit replaces the very file that
     * the condition accepted, or fails. The fence is raised before a condition's refusal is passed on, and otherwise by
     * the commit at the latest, which may then be the first to find the token stale.
     *
     * <p>The new version keeps the {@link Attributes} that it does not set, and the store's own protections, unless it asks for others:
     * encryption, tags, storage class, owner, group, permissions, ACL, redundancy and extended attributes. A new file
     * gets those that a direct create in its folder would give it. The owner is kept only where this process may set it.
     *
     * @throws RefusedException with {@code stale-token} if the path's fence is newer, with {@code path-conflict} if a
     *     folder or a file is in the way, and with {@code write-conflict} if one of its edit keys has applied or the
     *     protections changed meanwhile. What the condition or the body throws is passed on.
     * @throws StoreRefusedException if a protection cannot be kept
     */
    StagedChange<Written> stageWrite(FilePath path, Fence fence, NewVersion version, ChangeCondition condition);

    /**
     * As {@link #stageWrite}, with the bytes and {@link Attributes} of one version of another file. The bytes do not leave
     * the store if it can copy them itself. A new file gets the source's protections too, except for a retention or a legal
     * hold. A file that is replaced keeps its own. The source's fence is not raised.
     *
     * @param receipt comes back in the new version's {@link Stamp}
     * @throws RefusedException also with {@code not-found}, if there is no source
     * @throws StoreRefusedException also if an old version is wanted, and the store keeps none
     */
    StagedChange<Written> stageCopy(
            CopySource source,
            FilePath path,
            Fence fence,
            @Nullable String receipt,
            Attribution by,
            ChangeCondition condition);

    /**
     * Raises the fence, checks the condition, and prepares to remove the file. The commit says whether there was one.
     * It never removes a folder.
     *
     * @throws RefusedException with {@code stale-token}, if the path's fence is newer. What the condition throws is
     *     passed on.
     */
    StagedChange<Boolean> stageDelete(FilePath path, Fence fence, Attribution by, ChangeCondition condition);

    /**
     * The path's latest changes, deletes included. Where the store keeps versions, it is one page of all of those.
     *
     * @param cursor from the previous page, or empty for the first
     * @param limit how many versions a page has at most
     */
    FileHistory history(FilePath path, String cursor, int limit);

    /**
     * Raises the fence, and gives the keys that committed with the path's latest edits. They outlive other writes and
     * deletes.
     *
     * @throws RefusedException with {@code stale-token}, if the path's fence is newer
     */
    EditKeys editKeys(FilePath path, Fence fence);

    /**
     * One page of a listing. Every file that exists from the first page to the last is on exactly one of them. A page
     * may hold less than the limit, and its cursor is in the store's own form.
     *
     * @throws RefusedException with {@code bad-request}, if the cursor is not one of this listing
     * @throws StoreRefusedException if a folder cannot be read
     */
    ListPage list(ListRequest request);

    /** The file's tags on S3. Other stores have none, and neither has an absent file. */
    Map<String, String> tags(FilePath path);

    /**
     * Raises the fence, and prepares to replace the file's tags. The commit says whether it has changed anything.
     *
     * @throws RefusedException with {@code stale-token} if the path's fence is newer, and with {@code not-found} if there is no file
     * @throws StoreRefusedException if the store cannot keep these tags
     */
    default StagedChange<Boolean> stageTags(FilePath path, Fence fence, Map<String, String> tags) {
        S3Headers.requireNone(Map.of(S3Headers.TAGS, S3Headers.ofTags(tags)));
        raise(path, fence);
        if (stat(path).isEmpty()) {
            throw Failures.notFound(path);
        }
        return new StagedChange<>(() -> false, () -> {});
    }

    /** Fails with {@code store-refused} if the store says that its bucket is not that account's. A store without accounts never does. */
    default void requireOwner(String account) {}

    /** Where the parts of multipart uploads wait. */
    UploadArea uploadArea();

    /**
     * Removes the fences of absent files that have no edit keys, and what dead gateways have staged. A change that was staged
     * under a removed fence can no longer commit. A store may keep all of its fences.
     *
     * <p>A token that is older than a removed fence can raise a new one, so the caller must stop it before its commit.
     *
     * @param idle how long a fence must have stood still, by the store's clock
     * @param unused asked about each such fence before it is touched. What it throws ends the run.
     * @return how many fences were removed
     */
    int collect(Duration idle, Predicate<IdleFence> unused);

    /**
     * Marks the root as served, so that no gateway starts on a folder inside it, and gives its id. That is made up by
     * the first gateway, and is the same for all that follow. A gateway calls this before it serves the root.
     *
     * @throws StoreRefusedException if it lies inside another {@linkplain StorageRoot root} itself
     */
    String markRoot();

    /** Where the root's gateways say which leases they use. A store that only one process can open needs none. */
    default Optional<SharedNote> leaseStoreNote() {
        return Optional.empty();
    }

    /** Returns if the store can be reached. It touches no user's path. */
    void ping();

    /** Closes the connections, or gives up the folder. */
    @Override
    void close();
}

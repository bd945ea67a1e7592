package io.fencegate.storage;

import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.FilePath;
import java.util.Optional;

/**
 * Plain files, each guarded by a {@link Fence}.
 *
 * <p>Once {@link #raise}, {@link #write} or {@link #delete} has admitted a fence on a path, no change under an older
 * fence ever takes effect there, however long its process was stalled and at whatever point.
 *
 * <p>Every failure is a {@link io.fencegate.protocol.ProblemException}. A change that returns is whole and durable.
 * One that fails with a {@link CommitUnknownException} may have applied, or may yet. With any other type it never will.
 */
public interface FileStore extends AutoCloseable {
    /**
     * Makes the fence the path's own, whether or not the file exists. What is read afterwards includes every change
     * that an older fence will ever make. Fails with {@code stale-token} if the path's fence is newer.
     */
    void raise(FilePath path, Fence fence);

    /** The path's fence. It is never lowered, and it outlives the file. */
    Optional<Fence> fence(FilePath path);

    /** Empty if there is no file, which includes a folder of that name. */
    Optional<FileInfo> stat(FilePath path);

    /**
     * Opens one version of a file. If the file is replaced meanwhile, the stream goes on with that version or fails;
     * it never mixes two. Empty if there is no file, and possibly if the span starts past its end.
     */
    Optional<OpenFile> open(FilePath path, Span span);

    /**
     * Raises the fence and replaces or creates the file. The file that the guard accepted is the one replaced: if
     * another change under the same fence gets in between, one of the two fails with {@code write-conflict}.
     *
     * <p>The new version keeps the {@link Attributes} that it does not set, and all of the store's own protections:
     * encryption, tags, storage class, owner, group, permissions, ACL, redundancy and extended attributes. A new file
     * gets those that a direct create in its folder would give it. If one cannot be given, the write fails with {@code
     * store-refused}. The exception is the owner, which is kept only where this process may set it.
     */
    Written write(FilePath path, Fence fence, NewVersion version, Guard guard);

    /** As {@link #write}, but removes the file. Succeeds if there is none, and never removes a folder. */
    void delete(FilePath path, Fence fence, Guard guard);

    /** The keys that committed with the path's latest edits. They outlive other writes and deletes. */
    EditKeys editKeys(FilePath path, Fence fence);

    /**
     * One page of a listing. Every file that exists from the first page to the last is on exactly one of them. A page
     * may hold less than the limit, and its cursor is in the store's own form. A folder that cannot be read fails it.
     */
    FileListing list(ListRequest request);

    /**
     * Marks the root as served, so that no gateway starts on a folder inside it.
     *
     * @see StorageRoot
     */
    void markRoot();

    /** Fails if the store cannot be reached. */
    void ping();

    @Override
    void close();
}

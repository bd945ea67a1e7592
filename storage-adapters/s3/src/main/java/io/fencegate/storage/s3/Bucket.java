package io.fencegate.storage.s3;

import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.TemporaryException;
import io.fencegate.protocol.ThrottledException;
import io.fencegate.storage.Body;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.Span;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.StorageRoot;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The S3 requests that the protocol is made of. Keys are relative to the storage prefix.
 *
 * <p>A request that fails with a {@link ThrottledException} or a {@link StoreRefusedException} was not carried out.
 * After any other {@link TemporaryException} it may have been, or may be later. {@link #put}, {@link #complete} and
 * {@link #sendOnce} are sent once; the others may be repeated.
 */
interface Bucket extends AutoCloseable {
    /** How often the protocol sends a request that meets temporary failures. */
    int SENDS = 4;

    /** A small text object. */
    record Document(String text, String etag) {}

    /** {@code s3Etag} is the store's own, which conditions compare. It repeats when content does. There is a version id only if that version was asked for. */
    record StoredObject(
            String s3Etag,
            FileInfo info,
            Map<String, String> protectionHeaders,
            @Nullable String versionId) {}

    /** One entry among the versions of a key. Where versioning was off, its id is {@code null} in letters. */
    record ObjectVersion(String id, boolean deleteMarker, Instant modified) {}

    /** The object, if there is one, and the time by the store's clock. */
    record Head(@Nullable StoredObject object, Instant storeTime) {}

    record Download(StoredObject object, InputStream content) {
        OpenFile file() {
            return new OpenFile(object.info(), content);
        }

        void close() {
            file().close();
        }
    }

    /** {@code condition} is the ETag of the object that the upload replaces, or null if there must be none. */
    record Upload(
            String id, List<String> partEtags, @Nullable String condition) {}

    /** An object to copy. It needs no ETag if it never changes. */
    record Source(
            String key,
            long size,
            @Nullable String s3Etag,
            @Nullable String versionId) {}

    /** The answer to a CompleteMultipartUpload. */
    sealed interface Completion {
        /** Status 200. The ETag is empty if the answer had none, and then it proves nothing. */
        record Done(String s3Etag) implements Completion {}

        /** The store answered with an error. It may be working on another completion of the same upload. */
        record Failed(ProblemException reason) implements Completion {}

        enum NotDone implements Completion {
            NO_SUCH_UPLOAD,
            /** The condition failed, or the parts are not these. No completion can succeed, but the upload may still be there. */
            REJECTED
        }
    }

    /** A change that no upload can make, and that is safe because its signature expires. */
    sealed interface Expiring {
        /** Deletes the object if it has this ETag. */
        record Delete(String etag) implements Expiring {}

        /** Writes a small object. The condition is that of an {@link Upload}. */
        record Put(
                Body.Bytes content,
                Replacement replacement,
                Stamp stamp,
                @Nullable String condition) implements Expiring {}

        record Tag(Map<String, String> tags) implements Expiring {}
    }

    /** The answer to an {@link Expiring} request. */
    sealed interface Outcome {
        /** Only the answer to a PUT has an ETag. */
        record Done(String s3Etag) implements Outcome {}

        enum NotDone implements Outcome {
            CONDITION_FAILED,
            /** The signature had expired. */
            EXPIRED
        }
    }

    /** At most one of the two is set. */
    record Start(@Nullable String afterKey, @Nullable String token) {
        static final Start BEGINNING = new Start(null, null);
    }

    /** An object or, where {@code object} is null, a common prefix. */
    record Listed(String key, ListPage.@Nullable Entry object) {}

    /** Keys in byte order. There is a token if the store says that more follow. */
    record Page(List<Listed> keys, @Nullable String token) {}

    /** An upload that has been neither completed nor aborted. */
    record OpenUpload(String key, String id) {}

    StoreProfile profile();

    /** Makes all further requests as that store needs them. Only the probe calls this. */
    void adopt(StoreProfile probed);

    Optional<Document> get(String key);

    /** Writes if the object has that ETag or, for null, is absent. Gives the new ETag, or nothing if it does not. */
    Optional<String> put(String key, String text, @Nullable String expectedEtag);

    Head head(String key);

    /** The versions and delete markers of exactly this key, newest first, from after one of them. */
    List<ObjectVersion> versions(String key, @Nullable String afterId, int limit);

    /** Empty if the key has no such version, or that is a delete marker. */
    Optional<StoredObject> headVersion(String key, String versionId);

    Optional<Download> open(String key, Span span);

    /** The headers that give a new upload this object's encryption, storage class, tags, ACL and Object Lock. */
    Map<String, String> protections(String key, StoredObject object, Instant storeTime);

    /** Those of its {@link #protections} that choose the encryption. */
    Map<String, String> encryption(StoredObject object);

    /** The encryption to ask for on behalf of a request with these headers. None if the bucket's own choice is as good or better. */
    Map<String, String> encryptionFor(Map<String, String> asked);

    String createUpload(String key, Replacement replacement, Stamp stamp);

    /** Sends the whole body and gives the parts' ETags. */
    List<String> uploadParts(String key, String uploadId, Body body);

    /** Has the store copy these very objects into the upload, and gives the parts' ETags. Empty if one is no longer there. */
    Optional<List<String>> copyParts(String key, String uploadId, List<Source> sources);

    /** Writes an object of Fencegate's own in one request, with these further headers, and gives its version id. The key is asked once the body has ended. */
    @Nullable
    String putWhole(Supplier<String> key, Body body, Map<String, String> headers);

    /** Deletes all objects of Fencegate's own below the prefix, with their versions if it can. */
    void purge(String prefix);

    Map<String, String> tags(String key);

    Completion complete(String key, Upload upload);

    /** Succeeds if the upload is gone already. A completion that is running may still apply: see {@link Trait#SAFE_ABORTS}. */
    void abort(String key, String uploadId);

    /** Asks ListMultipartUploads, the one request that AWS is known to answer truly while a completion is running. */
    boolean uploadExists(String key, String uploadId);

    /** The uploads of all keys. MinIO adds those of other buckets, which {@link #uploadExists} tells apart. */
    List<OpenUpload> openUploads();

    /** Sends one request, signed so that the store refuses it after {@code validFor}. */
    Outcome sendOnce(String key, Expiring request, Instant signedAt, Duration validFor);

    /** Fails with {@code store-refused} if the store says that the bucket is not that account's. */
    void requireOwner(String account);

    /** One ListObjectsV2, from the beginning, from after a key, or from a continuation token. */
    Page list(String prefix, boolean delimited, Start start, int limit);

    /** As {@link StorageRoot.Folders#children}. */
    List<String> children(String folder);

    default Page firstKeys(String prefix, int limit) {
        return list(prefix, false, Start.BEGINNING, limit);
    }

    /**
     * Runs the steps side by side, so the store may see their requests in any order. It returns or fails only when none is
     * running any more. After a failure, some may not have run. A refusal is thrown in preference to another failure.
     */
    void together(List<Runnable> steps);

    /** Lets the store's clock move on. */
    void pause(Duration duration);

    /** Waits before a retry, for longer after each failure in a row. It never fails, so it is safe inside a commit. */
    void backOff(int failures);

    @Override
    void close();
}

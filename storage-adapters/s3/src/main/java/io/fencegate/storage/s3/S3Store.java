package io.fencegate.storage.s3;

import io.fencegate.common.StoreSettings;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.CopySource;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.IdleFence;
import io.fencegate.storage.LastEdit;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.SharedNote;
import io.fencegate.storage.Span;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.StorageRoot;
import io.fencegate.storage.UploadArea;
import io.fencegate.storage.Written;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Fenced files under a prefix of an S3 bucket. */
public final class S3Store implements FileStore {

    private static final String WRITER_SECRET = "writer-secret";

    private final Bucket bucket;
    private final KeyRules keyRules;

    private final S3Fencing fencing;
    private final StorageRoot root;
    private final WriterCipher writers;
    private volatile @Nullable String confirmedOwner;

    S3Store(Bucket bucket, String prefix, WriterCipher writers, Supplier<String> ids) {
        this.writers = writers;
        this.bucket = bucket;
        this.keyRules = new KeyRules(prefix, bucket.profile().has(Trait.FOLDERS));
        this.root = new StorageRoot(bucket::children);
        this.fencing = new S3Fencing(bucket, ids);
    }

    /**
     * Connects, and probes the store for everything that the protocol relies on.
     *
     * @param passed told of each check that the store passes
     * @throws SetupException if the store cannot be reached or fails a check
     */
    public static S3Store open(StoreSettings settings, Consumer<String> passed) {
        S3Location location = S3Location.of(settings);
        SdkBucket bucket = BucketSetup.forFiles(settings, passed);
        try {
            S3Store store =
                    new S3Store(bucket, location.prefix(), bucket.metadata().cipher(), Secrets::random);

            store.requireUsable();
            return store;
        } catch (ProblemException e) {
            bucket.close();
            throw new SetupException("Cannot use " + location, e);
        }
    }

    /** Connects without the probe, which writes. The result is fit only for reads without a fence, and knows no writers. */
    public static S3Store openReplica(S3Location location, Duration timeout) {
        return new S3Store(
                SdkBucket.connect(location, timeout), location.prefix(), new WriterCipher(), Secrets::random);
    }

    @Override
    public void raise(FilePath path, Fence fence) {
        keyRules.requireValid(path);
        fencing.raise(path, fence);
    }

    @Override
    public Optional<Fence> fence(FilePath path) {
        return fencing.fence(path);
    }

    @Override
    public Optional<FileInfo> stat(FilePath path) {
        keyRules.requireValid(path);
        return Optional.ofNullable(bucket.head(path.key()).object()).map(Bucket.StoredObject::info);
    }

    @Override
    public Optional<OpenFile> open(FilePath path, Span span) {
        keyRules.requireValid(path);
        return bucket.open(path.key(), span).map(Bucket.Download::file);
    }

    @Override
    public Optional<OpenFile> raiseAndOpen(FilePath path, Fence fence) {
        keyRules.requireValid(path);
        return fencing.raiseAndOpen(path, fence).map(Bucket.Download::file);
    }

    @Override
    public Optional<LastEdit> lastEdit(FilePath path) {
        return fencing.lastEdit(path);
    }

    @Override
    public StagedChange<Written> stageWrite(FilePath path, Fence fence, NewVersion version, ChangeCondition condition) {
        keyRules.requireValid(path);
        root.requireChangeable(path);
        return fencing.stageWrite(path, fence, version, condition);
    }

    @Override
    public StagedChange<Written> stageCopy(
            CopySource source,
            FilePath path,
            Fence fence,
            @Nullable String receipt,
            Attribution by,
            ChangeCondition condition) {
        keyRules.requireValid(source.path());
        keyRules.requireValid(path);
        root.requireChangeable(path);
        return fencing.stageCopy(source, path, fence, receipt, by, condition);
    }

    @Override
    public StagedChange<Boolean> stageDelete(FilePath path, Fence fence, Attribution by, ChangeCondition condition) {
        keyRules.requireValid(path);
        root.requireChangeable(path);
        return fencing.stageDelete(path, fence, by, condition);
    }

    @Override
    public FileHistory history(FilePath path, String cursor, int limit) {
        keyRules.requireValid(path);
        return new VersionHistory(bucket, path).page(() -> fencing.log(path), cursor, limit);
    }

    @Override
    public EditKeys editKeys(FilePath path, Fence fence) {
        keyRules.requireValid(path);
        return fencing.raise(path, fence).record().editKeys();
    }

    @Override
    public ListPage list(ListRequest request) {
        return new S3Listing(bucket, request).page();
    }

    @Override
    public Map<String, String> tags(FilePath path) {
        keyRules.requireValid(path);
        return bucket.tags(path.key());
    }

    @Override
    public StagedChange<Boolean> stageTags(FilePath path, Fence fence, Map<String, String> tags) {
        keyRules.requireValid(path);
        root.requireChangeable(path);
        return fencing.stageTags(path, fence, tags);
    }

    @Override
    public FileInfo withDigests(FilePath path, FileInfo version) {
        return fencing.withDigests(path, version);
    }

    @Override
    public void requireOwner(String account) {
        if (!account.equals(confirmedOwner)) {
            bucket.requireOwner(account);
            confirmedOwner = account;
        }
    }

    @Override
    public UploadArea uploadArea() {
        return new S3UploadArea(bucket, target -> {
            keyRules.requireValid(target);
            root.requireChangeable(target);
        });
    }

    /** Records are never removed: MinIO accepts If-Match on a missing key, so a late swap would win. */
    @Override
    public int collect(Duration idle, Predicate<IdleFence> unused) {
        return 0;
    }

    @Override
    public String markRoot() {
        String id = sharedRandom(StorageRoot.MARKER);
        requireUsable();
        writers.use(sharedRandom(WRITER_SECRET));
        return id;
    }

    @Override
    public Optional<SharedNote> leaseStoreNote() {
        return Optional.of(new S3Note(bucket, FilePath.RESERVED + "/" + StorageRoot.LEASE_STORE));
    }

    /** A random value in the state folder, which the first gateway makes up. */
    private String sharedRandom(String name) {
        String key = FilePath.RESERVED + "/" + name;
        Optional<Bucket.Document> stored = bucket.get(key);
        if (stored.filter(found -> !found.text().isEmpty()).isEmpty()) {
            bucket.put(
                    key,
                    StorageRoot.newMark(),
                    stored.map(Bucket.Document::etag).orElse(null));
            stored = bucket.get(key);
        }
        return StorageRoot.idIn(name, stored.map(Bucket.Document::text).orElse(""));
    }

    private void requireUsable() {
        root.requireUsable(StorageRoot.Layout.S3, keyRules.depth());
    }

    @Override
    public void ping() {
        bucket.firstKeys(FilePath.RESERVED + "/ping", 1);
    }

    @Override
    public void close() {
        bucket.close();
    }
}

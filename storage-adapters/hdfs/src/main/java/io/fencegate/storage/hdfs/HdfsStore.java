package io.fencegate.storage.hdfs;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static io.fencegate.protocol.ProblemCode.DAMAGED;
import static io.fencegate.protocol.ProblemCode.PATH_CONFLICT;
import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;

import io.fencegate.common.MemoryBudget;
import io.fencegate.common.StateFolder;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.TemporaryException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.CopySource;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.IdleFence;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.S3Headers;
import io.fencegate.storage.SharedNote;
import io.fencegate.storage.Span;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.StorageRoot;
import io.fencegate.storage.TreeListing;
import io.fencegate.storage.UploadArea;
import io.fencegate.storage.Written;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Fenced files under a folder of HDFS. */
public final class HdfsStore implements FileStore {
    private static final int OPEN_ATTEMPTS = 16;
    private static final String NO_VERSIONS =
            "HDFS keeps no old versions. Restoring needs an S3 bucket with versioning turned on. If the folder has a snapshot, put the file from there.";

    private final Hdfs hdfs;
    private final boolean replica;
    private final Claims claims;
    private final FileLookup files;
    private final StorageRoot root = new StorageRoot(this::children);
    private final int depth;
    private final Supplier<String> ids;
    private final HdfsFencing fencing;

    HdfsStore(Hdfs hdfs, Supplier<String> ids, boolean replica, int depth) {
        this.depth = depth;
        this.ids = ids;
        this.replica = replica;
        this.hdfs = hdfs;
        this.claims = new Claims(hdfs, ids);
        this.files = new FileLookup(hdfs);
        this.fencing = new HdfsFencing(hdfs, claims, files, ids);
    }

    /**
     * Connects to {@code hdfs://namenode/path}, with the configuration in {@code HADOOP_CONF_DIR}.
     *
     * @throws SetupException if the NameNode cannot be reached or the folder cannot be written
     */
    public static HdfsStore open(String location, Duration timeout, MemoryBudget memory) {
        HadoopHdfs hdfs = HadoopHdfs.connect(location, timeout, memory);
        HdfsStore store = new HdfsStore(hdfs, Secrets::random, false, hdfs.depth());
        try {
            store.requireUsable();
            if (!store.hdfs.mkdirs(FilePath.RESERVED)) {
                throw PATH_CONFLICT.because("it is not a folder");
            }
            store.hideState();
            return store;
        } catch (ProblemException e) {
            store.close();
            throw new SetupException("Cannot use " + location, e);
        }
    }

    /** Staged and deleted files pass through the state folder, where the folders that they belong to cannot guard them. */
    private void hideState() {
        int mode = hdfs.status(FilePath.RESERVED).orElseThrow().access().permission();
        int wanted = StateFolder.forWritersOnly(mode);
        try {
            if (mode != wanted) {
                hdfs.setPermission(FilePath.RESERVED, (short) wanted);
            }
        } catch (StoreRefusedException e) {
            throw STORE_REFUSED
                    .because(
                            "others could read staged files, so %s needs the mode %o. %s",
                            FilePath.RESERVED, wanted, e.getMessage())
                    .causedBy(e);
        }
    }

    /** Connects without writing anything. */
    public static HdfsStore openReplica(String location, Duration timeout, MemoryBudget memory) {
        return new HdfsStore(HadoopHdfs.connect(location, timeout, memory), Secrets::random, true, 0);
    }

    private static FilePath valid(FilePath path) {
        Failures.requireShortSegments(path);
        StateFolder.requireOutside(path);
        if (!canHold(path.value())) {
            throw BAD_PATH.because(
                    "HDFS allows no colon in a path and reserves .snapshot and .reserved, so it cannot hold '%s'.",
                    path);
        }
        return path;
    }

    static boolean canHold(String path) {
        return !path.contains(":")
                && !("/" + path + "/").contains("/.snapshot/")
                && !(path + "/").startsWith(".reserved/");
    }

    @Override
    public void raise(FilePath path, Fence fence) {
        claims.raise(valid(path), fence);
    }

    @Override
    public Optional<Fence> fence(FilePath path) {
        return claims.current(path).map(Claim::fence);
    }

    @Override
    public Optional<FileInfo> stat(FilePath path) {
        return files.at(valid(path)).map(HdfsFile::info);
    }

    @Override
    public Optional<OpenFile> open(FilePath path, Span span) {
        for (int attempt = 0; attempt < OPEN_ATTEMPTS; attempt++) {
            HdfsFile file = files.at(valid(path)).orElse(null);
            if (file == null || span.offset() > file.node().size()) {
                return Optional.empty();
            }
            Optional<InputStream> content = hdfs.open(path.value(), file.node(), span.offset());
            if (content.isPresent()) {
                return Optional.of(new OpenFile(file.info(), span.limit(content.get())));
            }
        }
        throw Failures.contended(path);
    }

    @Override
    public StagedChange<Written> stageWrite(FilePath path, Fence fence, NewVersion version, ChangeCondition condition) {
        root.requireChangeable(valid(path));
        S3Headers.requireNone(version.changes().s3Headers());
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
        source.requirePresentVersion(NO_VERSIONS);
        try (OpenFile file = open(source.path(), Span.ALL).orElseThrow(() -> Failures.notFound(source.path()))) {
            return stageWrite(path, fence, NewVersion.copyOf(source, file, receipt, by), condition);
        }
    }

    @Override
    public StagedChange<Boolean> stageDelete(FilePath path, Fence fence, Attribution by, ChangeCondition condition) {
        root.requireChangeable(valid(path));
        return fencing.stageDelete(path, fence, by, condition);
    }

    /** The log and the file belong together if the claim has stood still while both were read. */
    @Override
    public FileHistory history(FilePath path, String cursor, int limit) {
        Optional<Claim> claim = claims.current(valid(path));
        for (int attempt = 0; attempt < OPEN_ATTEMPTS; attempt++) {
            FileInfo file = stat(path).orElse(null);
            ChangeLog log = claim.flatMap(seen -> ClaimContents.of(hdfs, seen))
                    .map(contents -> contents.log(file != null))
                    .orElse(ChangeLog.EMPTY);
            Optional<Claim> now = claims.current(path);
            if (now.equals(claim)) {
                return log.upTo(file).history(NO_VERSIONS);
            }
            if (!log.equals(ChangeLog.EMPTY)) {
                return log.whileChanging().history(NO_VERSIONS);
            }
            claim = now;
        }
        throw Failures.contended(path);
    }

    @Override
    public EditKeys editKeys(FilePath path, Fence fence) {
        Claim claim = claims.raise(valid(path), fence);
        try {
            return claims.contents(claim).editKeys(files.at(path).orElse(null));
        } catch (TemporaryException e) {
            throw claims.refusal(claim, e);
        }
    }

    @Override
    public ListPage list(ListRequest request) {
        return TreeListing.list(new PagedFolders(hdfs), request);
    }

    @Override
    public Map<String, String> tags(FilePath path) {
        return Map.of();
    }

    @Override
    public UploadArea uploadArea() {
        return new HdfsUploadArea(
                hdfs,
                target -> root.requireChangeable(valid(target)),
                path -> fencing.protections(path, files.at(path).orElse(null)));
    }

    @Override
    public int collect(Duration idle, Predicate<IdleFence> unused) {
        return new FenceCollector(hdfs, claims, files, ids, unused).run(idle);
    }

    /** The id is the name of the marker's one child. A folder overwrites only an empty one, so the first gateway's stays. */
    @Override
    public String markRoot() {
        SharedNote marker = new HdfsNote(hdfs, FilePath.RESERVED + "/" + StorageRoot.MARKER);
        if (marker.read().isEmpty()) {
            marker.replace(null, StorageRoot.newMark());
        }
        requireUsable();
        return StorageRoot.idIn(StorageRoot.MARKER, marker.read().orElse(""));
    }

    @Override
    public Optional<SharedNote> leaseStoreNote() {
        return Optional.of(new HdfsNote(hdfs, FilePath.RESERVED + "/" + StorageRoot.LEASE_STORE));
    }

    private void requireUsable() {
        root.requireUsable(StorageRoot.Layout.HDFS, depth);
    }

    private List<String> children(String folder) {
        try {
            return hdfs.list(folder).orElse(List.of()).stream()
                    .map(node -> node.name() + (node.folder() ? "/" : ""))
                    .toList();
        } catch (StoreRefusedException denied) {
            // If it can be seen and not read, it is another user's state.
            return hdfs.status(folder).isPresent() ? List.of(StorageRoot.MARKER) : List.of();
        }
    }

    @Override
    public void ping() {
        if (hdfs.status(replica ? "" : FilePath.RESERVED).isEmpty()) {
            throw DAMAGED.because("The storage folder, or the %s folder in it, is missing.", FilePath.RESERVED);
        }
    }

    @Override
    public void close() {
        hdfs.close();
    }
}

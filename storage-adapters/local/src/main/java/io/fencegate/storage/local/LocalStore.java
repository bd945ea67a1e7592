package io.fencegate.storage.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.fencegate.common.FolderLock;
import io.fencegate.common.SpareSpace;
import io.fencegate.protocol.DamagedStateException;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.WriterInfo;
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
import io.fencegate.storage.Span;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.TreeListing;
import io.fencegate.storage.UploadArea;
import io.fencegate.storage.Written;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Fenced files in a local folder, which this process owns. */
public final class LocalStore implements FileStore {
    private static final String NO_VERSIONS =
            "A local folder keeps no old versions. Restoring needs an S3 bucket with versioning turned on.";

    private final FolderLock ownership;
    private final LocalRoot root;
    private final FileTree files;
    private final PathRecords records;
    private final PathMutexes mutexes;
    private final SpareSpace spare;
    private final FolderScanner scanner;
    private final FenceCollector collector;
    private final LocalFencing fencing;

    private LocalStore(FolderLock ownership, LocalRoot root, FileTree files, PathRecords records, SpareSpace spare) {
        this.spare = spare;
        this.ownership = ownership;
        this.root = root;
        this.files = files;
        this.records = records;
        this.scanner = new FolderScanner(files, new SortedNames(SortedNames.WINDOW_BYTES));
        // Where two spellings can name one file, they must not be created at the same time.
        this.mutexes = new PathMutexes(files.foldsNames() ? 1 : 1024);
        this.fencing = new LocalFencing(files, records, mutexes, spare);
        this.collector = new FenceCollector(records, files, mutexes);
    }

    /** Creates the folder if need be, and clears what a killed process left staged. */
    public static LocalStore open(Path folder) {
        return open(folder, LocalRoot::requireUsable);
    }

    /** For reads without a fence only, so it does not matter where the folder lies or where its state came from. */
    public static LocalStore openReplica(Path folder) {
        return open(folder, root -> {});
    }

    private static LocalStore open(Path folder, Consumer<LocalRoot> check) {
        try {
            LocalRoot root = new LocalRoot(folder);
            check.accept(root);
            Path state = folder.resolve(FilePath.RESERVED);
            Disk.createFolders(state);
            FolderLock ownership = FolderLock.tryAcquire(state, "owner.lock")
                    .orElseThrow(() -> new SetupException("Another Fencegate is using the folder " + folder
                            + ". To share files between gateways, use S3 or HDFS."));
            try {
                return new LocalStore(
                        ownership,
                        root,
                        FileTree.at(folder.toRealPath()),
                        PathRecords.recover(state),
                        new SpareSpace(state.resolve("spare")));
            } catch (IOException | RuntimeException e) {
                ownership.close();
                throw e;
            }
        } catch (IOException | ProblemException e) {
            throw new SetupException("Cannot use the folder " + folder, e);
        }
    }

    @Override
    public void raise(FilePath path, Fence fence) {
        mutexes.with(path, () -> fencing.raisedEvenIfFull(path, fence));
    }

    @Override
    public StagedChange<Written> stageWrite(FilePath path, Fence fence, NewVersion version, ChangeCondition condition) {
        requireChangeable(path);
        S3Headers.requireNone(version.changes().s3Headers());
        return collector.keepingFence(path, () -> fencing.stageWrite(path, fence, version, condition));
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
            StagedChange<Written> staged =
                    stageWrite(path, fence, NewVersion.copyOf(source, file, receipt, by), condition);
            try {
                // The protections were read by name, so they may be another file's.
                if (!stat(source.path()).equals(Optional.of(file.info()))) {
                    throw Failures.sourceChanged(source.path());
                }
                return staged;
            } catch (RuntimeException e) {
                staged.close();
                throw e;
            }
        }
    }

    @Override
    public StagedChange<Boolean> stageDelete(FilePath path, Fence fence, Attribution by, ChangeCondition condition) {
        requireChangeable(path);
        return collector.keepingFence(path, () -> fencing.stageDelete(path, fence, by, condition));
    }

    private void requireChangeable(FilePath path) {
        mutexes.with(path, () -> files.locate(path));
        root.requireChangeable(path);
    }

    @Override
    public Optional<Fence> fence(FilePath path) {
        return mutexes.with(path, () -> records.read(path).map(PathRecord::fence));
    }

    @Override
    public FileHistory history(FilePath path, String cursor, int limit) {
        return mutexes.with(
                        path,
                        () -> records.read(path)
                                .map(PathRecord::log)
                                .orElse(ChangeLog.EMPTY)
                                .upTo(fencing.current(path).orElse(null)))
                .history(NO_VERSIONS);
    }

    @Override
    public EditKeys editKeys(FilePath path, Fence fence) {
        return mutexes.with(path, () -> fencing.raised(path, fence).editKeys());
    }

    @Override
    public Optional<FileInfo> stat(FilePath path) {
        return mutexes.with(path, () -> fencing.current(path));
    }

    @Override
    public Optional<OpenFile> open(FilePath path, Span span) {
        return mutexes.with(path, () -> {
            Optional<FileInfo> info = fencing.current(path);
            if (info.isEmpty()) {
                return Optional.empty();
            }
            FileChannel channel = FileChannel.open(files.locate(path), StandardOpenOption.READ, NOFOLLOW_LINKS);
            return Optional.of(
                    new OpenFile(info.get(), span.limit(Channels.newInputStream(channel.position(span.offset())))));
        });
    }

    @Override
    public ListPage list(ListRequest request) {
        ListPage page = TreeListing.list(scanner, request);
        return new ListPage(
                page.files().stream()
                        .map(request.forS3() ? this::withEtag : this::withWriter)
                        .toList(),
                page.folders(),
                page.unservable(),
                page.cursor());
    }

    /** It needs no mutex, because a record names a writer only for a file with that very size and time. */
    private ListPage.Entry withWriter(ListPage.Entry listed) {
        try {
            WriterInfo writer = records.read(new FilePath(listed.path()))
                    .map(PathRecord::file)
                    .filter(file ->
                            file.size() == listed.size() && listed.modified().equals(file.modified()))
                    .map(file -> file.stamp().writer())
                    .orElse(null);
            return new ListPage.Entry(
                    listed.path(), listed.size(), listed.modified(), listed.listedEtag(), writer, null);
        } catch (IOException | DamagedStateException onePath) {
            return listed;
        }
    }

    /** Inodes are used again, and times are coarse, so only the record tells versions apart. A file that fails here fails when it is read, too. */
    private ListPage.Entry withEtag(ListPage.Entry listed) {
        try {
            return FilePath.ofKey(listed.path())
                    .flatMap(this::stat)
                    .map(file -> new ListPage.Entry(
                            listed.path(), file.size(), file.modified(), file.listedEtag(), file.writer(), null))
                    .orElse(listed);
        } catch (RefusedException | DamagedStateException onePath) {
            return listed;
        }
    }

    @Override
    public Map<String, String> tags(FilePath path) {
        return Map.of();
    }

    @Override
    public UploadArea uploadArea() {
        return new LocalUploadArea(root.folder().resolve(UploadArea.FOLDER), this::requireChangeable);
    }

    @Override
    public int collect(Duration idle, Predicate<IdleFence> unused) {
        return collector.collect(idle, unused);
    }

    @Override
    public String markRoot() {
        return root.mark(spare);
    }

    @Override
    public void ping() {
        records.requirePresent();
    }

    @Override
    public void close() {
        ownership.close();
    }
}

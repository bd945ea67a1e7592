package io.fencegate.server.resilience;

import io.fencegate.common.MemoryBudget;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.Body;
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
import io.fencegate.storage.UploadArea;
import io.fencegate.storage.Written;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A file store behind a {@link ResiliencePolicy}. Listings have a bulkhead of their own, because each takes much memory. */
public record ResilientFileStore(FileStore store, ResiliencePolicy policy, QueuedBulkhead listings, MemoryBudget memory)
        implements FileStore {

    @Override
    public void raise(FilePath path, Fence fence) {
        run("raise", () -> store.raise(path, fence));
    }

    @Override
    public Optional<Fence> fence(FilePath path) {
        return policy.call("fence", () -> store.fence(path));
    }

    @Override
    public Optional<FileInfo> stat(FilePath path) {
        return policy.call("stat", () -> store.stat(path));
    }

    @Override
    public Optional<OpenFile> open(FilePath path, Span span) {
        return policy.call("open", () -> store.open(path, span));
    }

    @Override
    public Optional<OpenFile> raiseAndOpen(FilePath path, Fence fence) {
        return policy.call("read", () -> store.raiseAndOpen(path, fence));
    }

    @Override
    public Optional<LastEdit> lastEdit(FilePath path) {
        return store.lastEdit(path);
    }

    public HealthCheck health() {
        return policy.health();
    }

    @Override
    public StagedChange<Written> stageWrite(FilePath path, Fence fence, NewVersion version, ChangeCondition condition) {
        Supplier<StagedChange<Written>> stage = () -> store.stageWrite(path, fence, version, condition);
        return version.body() instanceof Body.Parts ? copying(stage) : asOneCall(beginWrite(version.body()), stage);
    }

    ResiliencePolicy.Call beginWrite(Body body) {
        return body instanceof Body.Streamed ? policy.beginTransfer("upload", this::ping) : policy.begin("write");
    }

    @Override
    public StagedChange<Written> stageCopy(
            CopySource source,
            FilePath path,
            Fence fence,
            @Nullable String receipt,
            Attribution by,
            ChangeCondition condition) {
        return copying(() -> store.stageCopy(source, path, fence, receipt, by, condition));
    }

    /** A copy lasts as long as a download, and its request has the place of one. */
    private StagedChange<Written> copying(Supplier<StagedChange<Written>> stage) {
        return asOneCall(policy.beginTransfer("copy", this::ping), stage);
    }

    @Override
    public StagedChange<Boolean> stageDelete(FilePath path, Fence fence, Attribution by, ChangeCondition condition) {
        return asOneCall(policy.begin("delete"), () -> store.stageDelete(path, fence, by, condition));
    }

    /** A change that has been staged is never turned away from its commit. */
    private static <T> StagedChange<T> asOneCall(ResiliencePolicy.Call call, Supplier<StagedChange<T>> stage) {
        StagedChange<T> staged = call.step(stage);
        return new StagedChange<>(
                checkAgain -> call.last(() -> staged.commit(checkAgain)),
                () -> call.last(() -> {
                    staged.close();
                    return true;
                }));
    }

    @Override
    public FileHistory history(FilePath path, String cursor, int limit) {
        return policy.call("history", () -> store.history(path, cursor, limit));
    }

    @Override
    public EditKeys editKeys(FilePath path, Fence fence) {
        return policy.call("raise", () -> store.editKeys(path, fence));
    }

    @Override
    public ListPage list(ListRequest request) {
        return listing(() -> store.list(request));
    }

    <T> T listing(Supplier<T> list) {
        try (MemoryBudget.Reservation page = memory.open()) {
            listings.enter(page, MemoryBudget.PAGE_BYTES);
            try {
                return policy.call("list", list);
            } finally {
                listings.leave();
            }
        }
    }

    @Override
    public Map<String, String> tags(FilePath path) {
        return policy.call("stat", () -> store.tags(path));
    }

    @Override
    public StagedChange<Boolean> stageTags(FilePath path, Fence fence, Map<String, String> tags) {
        return asOneCall(policy.begin("write"), () -> store.stageTags(path, fence, tags));
    }

    @Override
    public FileInfo withDigests(FilePath path, FileInfo version) {
        return policy.call("stat", () -> store.withDigests(path, version));
    }

    @Override
    public void requireOwner(String account) {
        run("stat", () -> store.requireOwner(account));
    }

    @Override
    public UploadArea uploadArea() {
        return new ResilientUploadArea(store.uploadArea(), this);
    }

    @Override
    public int collect(Duration idle, Predicate<IdleFence> unused) {
        return store.collect(idle, unused);
    }

    @Override
    public String markRoot() {
        return store.markRoot();
    }

    @Override
    public Optional<SharedNote> leaseStoreNote() {
        return store.leaseStoreNote();
    }

    @Override
    public void ping() {
        run("ping", store::ping);
    }

    void run(String operation, Runnable call) {
        policy.call(operation, () -> {
            call.run();
            return true;
        });
    }

    @Override
    public void close() {
        store.close();
    }
}

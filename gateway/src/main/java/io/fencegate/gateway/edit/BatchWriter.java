package io.fencegate.gateway.edit;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.gateway.LeaseGate;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.Text;
import io.fencegate.protocol.Threads;
import io.fencegate.protocol.Token;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.Guard;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.Span;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One fenced read-modify-write for many edits of one path. */
final class BatchWriter {
    /** A parsed document, its copy and its answers take many times the bytes of the file. */
    private static final int HEAP_PER_BYTE = 12;

    private static final int HEAP_BYTES = HEAP_PER_BYTE * Limits.EDITABLE_FILE_BYTES;

    private final FileStore store;
    private final LeaseGate gate;
    private final IntConsumer batchSizes;
    private final Semaphore heap = new Semaphore(HEAP_BYTES, true);

    BatchWriter(FileStore store, LeaseGate gate, IntConsumer batchSizes) {
        this.store = store;
        this.gate = gate;
        this.batchSizes = batchSizes;
    }

    /**
     * Applies edits from the start of the batch in order, commits once, and only then answers them. The rest stay
     * unanswered. If it throws, nothing was written and nothing is answered.
     */
    void write(FilePath path, Token token, List<Pending> batch) {
        gate.pass(token, path, fence -> {
            boolean keyed = batch.stream().anyMatch(pending -> pending.key != null);
            EditKeys keys = keyed ? store.editKeys(path, fence) : EditKeys.NONE;
            if (!keyed) {
                store.raise(path, fence);
            }
            int reserved = 0;
            try {
                Draft draft;
                String etag;
                try (OpenFile file = store.open(path, Span.ALL).orElse(null)) {
                    long size = file == null ? 0 : file.info().size();
                    if (size > Limits.EDITABLE_FILE_BYTES) {
                        throw Draft.tooLarge(path);
                    }
                    reserved = reserve(size, batch);
                    etag = file == null ? null : file.info().etag();
                    draft = file == null ? new Draft(null, null, keys) : new Draft(file.info(), readAll(file), keys);
                }
                int taken = 0;
                while (taken < batch.size() && draft.offer(batch.get(taken))) {
                    taken++;
                }
                batchSizes.accept(taken);
                commit(path, token, fence, draft, etag);
                return true;
            } finally {
                heap.release(reserved);
            }
        });
    }

    private void commit(FilePath path, Token token, Fence fence, Draft draft, @Nullable String baseEtag) {
        Guard guard = gate.guard(token, path, current -> draft.requireBase(path, current));
        try {
            draft.answer(draft.version()
                    .map(version -> store.write(path, fence, version, guard).etag())
                    .orElse(baseEtag));
        } catch (CommitUnknownException e) {
            draft.answerUnknown(e);
        }
    }

    private int reserve(long fileBytes, List<Pending> batch) {
        long largest = fileBytes
                + batch.stream().mapToLong(pending -> pending.body.length).sum();
        int wanted = (int) Math.min(HEAP_BYTES, largest * (HEAP_PER_BYTE + Math.min(batch.size(), HEAP_PER_BYTE)));
        try {
            if (!heap.tryAcquire(wanted, Math.max(0, batch.get(0).millisLeft()), MILLISECONDS)) {
                throw UNAVAILABLE.because(
                        "Too many large files are being edited at once. Nothing was written. Try again.");
            }
            return wanted;
        } catch (InterruptedException e) {
            throw Threads.interrupted(e);
        }
    }

    private static byte[] readAll(OpenFile file) {
        try {
            byte[] bytes = file.content().readNBytes((int) file.info().size());
            if (bytes.length < file.info().size()) {
                throw new EOFException("the file ended early");
            }
            return bytes;
        } catch (IOException e) {
            throw UNAVAILABLE
                    .because("Could not read the file to edit: %s", Text.rootMessage(e))
                    .causedBy(e);
        }
    }
}

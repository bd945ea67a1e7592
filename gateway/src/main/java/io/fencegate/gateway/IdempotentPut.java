package io.fencegate.gateway;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseRef;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Body;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.Span;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.Written;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/** Recognises a PUT that repeats the one whose result is the current version, by the receipt stored with that version. */
final class IdempotentPut {
    private final FilePath path;
    private final String keyPart;
    private final String receipt;
    private final @Nullable Body body;
    private final @Nullable CheckedInputStream sent;
    private boolean seenByLiveLease;

    /** Ends a write that turns out to have been made already. */
    static final class AlreadyWritten extends RuntimeException {}

    /** The body is null for a copy. The key of a copy includes its source, and that of a completed upload its parts. */
    IdempotentPut(FilePath path, LeaseRef token, String idempotencyKey, @Nullable Body original) {
        this.path = path;
        this.keyPart = keyPart(idempotencyKey);
        this.receipt = keyPart + token.leaseId();
        this.sent = original == null || original instanceof Body.Parts
                ? null
                : new CheckedInputStream(original.open(), new CRC32C());
        this.body = sent != null && original instanceof Body.Streamed streamed
                ? new Body.Streamed(sent, streamed.length())
                : original;
    }

    static String keyPart(String idempotencyKey) {
        return Secrets.digest(idempotencyKey) + ".";
    }

    /** The answer to the write that made the present version, if its receipt starts so. */
    static Optional<Written> answerIn(FileStore store, FilePath path, String receiptStart) {
        return store.stat(path)
                .filter(file -> receiptOf(file).startsWith(receiptStart))
                .map(file -> Written.of(store.withDigests(path, file)));
    }

    String receipt() {
        return receipt;
    }

    /** The body to write, which is checksummed on its way. */
    Body body() {
        return requireNonNull(body);
    }

    /** Stops the write if it has been made already; {@link #firstAnswer} then answers it. */
    void stopIfWritten(@Nullable FileInfo current) {
        if (current != null && receiptOf(current).startsWith(keyPart)) {
            seenByLiveLease = true;
            throw new AlreadyWritten();
        }
    }

    /** After a refusal: the first answer, if this is a repeat. The token that wrote may ask even after its lease. */
    Optional<Written> firstAnswer(FileStore store) {
        Written first =
                answerIn(store, path, seenByLiveLease ? keyPart : receipt).orElse(null);
        if (first == null || sent == null) {
            return Optional.ofNullable(first);
        }
        try (OpenFile stored = store.open(path, Span.ALL).orElse(null)) {
            if (stored == null || !stored.info().etag().equals(first.etag())) {
                return Optional.empty();
            }
            // Answering 200 to other bytes would drop them in silence.
            if (checksum(sent) != checksum(new CheckedInputStream(stored.content(), new CRC32C()))) {
                throw BAD_REQUEST.because(
                        "This Idempotency-Key wrote other bytes to '%s'. Nothing was written. Use a new key for each write.",
                        path);
            }
            return Optional.of(first);
        } catch (IOException e) {
            throw UNAVAILABLE
                    .because("Could not compare the repeated write with '%s'. Try again.", path)
                    .causedBy(e);
        }
    }

    private static long checksum(CheckedInputStream rest) throws IOException {
        rest.transferTo(OutputStream.nullOutputStream());
        return rest.getChecksum().getValue();
    }

    private static String receiptOf(FileInfo file) {
        Stamp stamp = file.stamp();
        return stamp == null ? "" : requireNonNullElse(stamp.receipt(), "");
    }
}

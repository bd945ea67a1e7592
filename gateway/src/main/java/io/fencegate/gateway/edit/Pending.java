package io.fencegate.gateway.edit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fencegate.protocol.MemoryBudget;
import io.fencegate.protocol.Secrets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** An edit in its queue. */
final class Pending {
    final Edit edit;
    final byte[] body;
    final long deadline;

    /** Lasts until the answer has been sent. */
    final MemoryBudget.Reservation memory;

    final CompletableFuture<Edit.Result> answer = new CompletableFuture<>();

    /** The digest of the Idempotency-Key, a dot, and a short digest of the body. */
    final @Nullable String key;

    Pending(Edit edit, byte[] body, MemoryBudget.Reservation memory, Duration patience) {
        this.memory = memory;
        this.edit = edit;
        this.body = body;
        this.deadline = System.nanoTime() + patience.toNanos();
        CRC32C checksum = new CRC32C();
        checksum.update(body);
        this.key = edit.idempotencyKey() == null
                ? null
                : Secrets.digest(edit.idempotencyKey()) + "." + Long.toString(checksum.getValue(), 36);
    }

    long millisLeft() {
        return NANOSECONDS.toMillis(deadline - System.nanoTime());
    }
}

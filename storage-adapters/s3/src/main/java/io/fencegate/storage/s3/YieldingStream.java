package io.fencegate.storage.s3;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.internal.BulkInputStream;
import io.fencegate.internal.Threads;
import io.fencegate.storage.Span;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;

/**
 * A download from a store on which an open GET keeps every write of its object waiting. It drops its GET for a moment now
 * and then, and goes on where it was. If the object has been replaced meanwhile, the download breaks off.
 *
 * <p>The moments follow the wall clock, so that the readers of all gateways give way together.
 */
final class YieldingStream extends BulkInputStream {
    /** The store has sent this much before anyone reads it. */
    static final long BUFFERED_BYTES = 128 * 1024;

    /** A DELETE must get its turn well within {@link Settler#GRACE}. */
    private static final long PERIOD_MS = 3000;

    /** MinIO's waiting writers try again after at most 50 ms. */
    private static final long GAP_MS = 150;

    /** A short download that begins during a gap is over by then, and need not pause. */
    private static final long UNDISTURBED_MS = 30;

    private static final ScheduledExecutorService TIMER = Threads.scheduler("s3-yield", 1);

    private final Function<Span, Optional<AbortingStream>> reopen;
    private Span left;
    private Get current;

    /** The function opens a span of the same version, and gives nothing if that has gone. */
    YieldingStream(AbortingStream first, Span span, Function<Span, Optional<AbortingStream>> reopen) {
        this.reopen = reopen;
        this.left = span;
        this.current = new Get(first);
    }

    private static final class Get {
        final AbortingStream content;
        final Future<?> timer;
        volatile boolean dropped;

        Get(AbortingStream content) {
            this.content = content;
            long sinceGap = System.currentTimeMillis() % PERIOD_MS;
            long untilGap = Math.max(UNDISTURBED_MS, sinceGap + UNDISTURBED_MS < GAP_MS ? 0 : PERIOD_MS - sinceGap);

            this.timer = TIMER.schedule(this::drop, untilGap, MILLISECONDS);
        }

        private void drop() {
            dropped = true;
            content.abort();
        }

        /** Negative if it has been dropped, or has ended. */
        int read(byte[] buffer, int offset, int length) throws IOException {
            try {
                return dropped ? -1 : content.read(buffer, offset, length);
            } catch (IOException | RuntimeException e) {
                if (!dropped) {
                    throw e;
                }
                return -1;
            }
        }
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count;
        while ((count = current.read(buffer, offset, length)) < 0 && current.dropped && left.length() > 0) {
            Threads.sleep(Duration.ofMillis(Math.max(0, GAP_MS - System.currentTimeMillis() % PERIOD_MS)));
            current = new Get(reopen.apply(left)
                    .orElseThrow(() -> new IOException("the file was replaced or deleted meanwhile")));
        }
        left = new Span(left.offset() + Math.max(0, count), left.length() - Math.max(0, count));
        return count;
    }

    @Override
    public void close() throws IOException {
        if (current.timer.cancel(false)) {
            current.content.close();
        }
    }
}

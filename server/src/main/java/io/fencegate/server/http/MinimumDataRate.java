package io.fencegate.server.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Cuts off a client that trickles. The idle timeout alone would let one byte now and then hold a thread for ever. The
 * client starts with the timeout as credit, spends it while the server waits for it, and earns it back with bytes.
 */
final class MinimumDataRate {
    private static final long NANOS_PER_BYTE = SECONDS.toNanos(1) / (8 * 1024);

    private final EndPoint connection;
    private final long fullCredit;
    private final AtomicLong credit;

    MinimumDataRate(Request request, Duration patience) {
        this.connection = connectionOf(request);
        this.fullCredit = patience.toNanos();
        this.credit = new AtomicLong(fullCredit);
    }

    private static EndPoint connectionOf(Request request) {
        return request.getConnectionMetaData().getConnection().getEndPoint();
    }

    static Scheduler.Task closeAfter(Request request, Duration delay) {
        EndPoint connection = connectionOf(request);
        return request.getComponents()
                .getScheduler()
                .schedule(() -> connection.close(new TimeoutException("slow client")), delay);
    }

    private void account(long waitedNanos, long bytes) {
        if (credit.updateAndGet(left -> Math.min(fullCredit, left - waitedNanos + bytes * NANOS_PER_BYTE)) < 0) {
            connection.close(new TimeoutException("slow client"));
        }
    }

    Response watch(Response response) {
        return new Response.Wrapper(response.getRequest(), response) {
            @Override
            public void write(boolean last, ByteBuffer content, Callback callback) {
                long start = System.nanoTime();
                int bytes = BufferUtil.length(content);
                super.write(last, content, Callback.from(() -> account(System.nanoTime() - start, bytes), callback));
            }
        };
    }

    PacedRequest watch(Request request) {
        return new PacedRequest(request);
    }

    /** Also hides an unread rest from the servlet layer, which would close the connection over it. */
    final class PacedRequest extends Request.Wrapper {
        private volatile boolean asked;
        private volatile boolean ended;
        private volatile long waitingSince;

        private PacedRequest(Request request) {
            super(request);
        }

        @Override
        public Content.@Nullable Chunk read() {
            asked = true;
            Content.Chunk chunk = super.read();
            if (chunk != null) {
                ended = chunk.isLast() || Content.Chunk.isFailure(chunk);
                account(waitingSince == 0 ? 0 : System.nanoTime() - waitingSince, chunk.remaining());
                waitingSince = 0;
            } else if (waitingSince == 0) {
                waitingSince = System.nanoTime();
            }
            return chunk;
        }

        /** A client that asked for 100 Continue and never got it sends nothing. */
        boolean mayStillBeSending() {
            return !ended && (asked || !getHeaders().contains("Expect"));
        }

        @Override
        public boolean consumeAvailable() {
            return mayStillBeSending() || super.consumeAvailable();
        }
    }
}

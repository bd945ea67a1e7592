package io.fencegate.server.http;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;

import io.fencegate.common.Audit;
import io.fencegate.common.MemoryBudget;
import io.fencegate.internal.BulkInputStream;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.ProblemException;
import io.fencegate.server.resilience.QueuedBulkhead;
import io.fencegate.storage.Body;
import io.fencegate.web.Exchange;
import io.fencegate.web.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Callback;

/**
 * Keeps slow senders from using the server up. A small body is read whole before its request gets a thread. A large
 * one needs a place among the uploads.
 */
public final class RequestBodies {
    private static final int BUFFERED_BYTES = 32 << 20;

    /** Bodies this small are always let in, so that lease calls work whatever else goes on. */
    private static final int FREE_BYTES = 1024;

    /** The buffers of an upload. HDFS reserves its own on top. */
    private static final int UPLOAD_BYTES = 512 * 1024;

    private final QueuedBulkhead uploads;
    private final MemoryBudget memory;
    private final Semaphore buffers = new Semaphore(BUFFERED_BYTES);

    public RequestBodies(QueuedBulkhead uploads, MemoryBudget memory) {
        this.uploads = uploads;
        this.memory = memory;
    }

    /** Runs the action once the body has arrived or may stream. Fails with {@code unavailable} if there is no room. */
    CompletableFuture<Reply> admit(
            Request request,
            HttpFields.Mutable responseHeaders,
            Consumer<Reply> ifSlow,
            Audit audit,
            Function<Exchange, CompletableFuture<Reply>> action) {
        MemoryBudget.Reservation heap = reservationFor(request);
        if (memory.isOverdrawn()) {
            responseHeaders.put("Connection", "close");
        }
        Function<Body, CompletableFuture<Reply>> run =
                body -> action.apply(new Exchange(request, body, responseHeaders, heap, ifSlow, audit));
        long length = request.getLength();
        if (!hasBody(request)) {
            return run.apply(new Body.Bytes(new byte[0]));
        }
        boolean small = length > 0 && length <= Limits.SMALL_BODY_BYTES;
        if (small && (length <= FREE_BYTES || tryBuffer(request, (int) length, heap))) {
            return readWhole(request, (int) length).thenCompose(run);
        }
        try (MemoryBudget.Reservation uploadBuffers = memory.open()) {
            uploads.enter(uploadBuffers, UPLOAD_BYTES);
            try (ClientStream arriving = new ClientStream(request)) {
                return run.apply(new Body.Streamed(arriving, length));
            } finally {
                uploads.leave();
            }
        }
    }

    static boolean hasBody(Request request) {
        return request.getLength() > 0 || request.getHeaders().contains("Transfer-Encoding");
    }

    /** The headers are in memory already, and stay there as long as the request waits. */
    private MemoryBudget.Reservation reservationFor(Request request) {
        MemoryBudget.Reservation heap = memory.open();
        Request.addCompletionListener(request, failure -> heap.close());
        long headers = String.valueOf(request.getHttpURI().getPathQuery()).length();
        for (HttpField field : request.getHeaders()) {
            headers += 32
                    + field.getName().length()
                    + String.valueOf(field.getValue()).length();
        }
        if (headers > FREE_BYTES) {
            heap.add(4 * headers);
        }
        return heap;
    }

    /** Twice the size, because the route may parse or copy the body. */
    private boolean tryBuffer(Request request, int bytes, MemoryBudget.Reservation heap) {
        if (!buffers.tryAcquire(bytes)) {
            return false;
        }
        Request.addCompletionListener(request, failure -> buffers.release(bytes));
        return heap.tryHold(2L * bytes);
    }

    /** Jetty's EagerContentHandler is not in Jetty 12.0, which Spring Boot 3.5 imposes on a server that is embedded in its tests. */
    private static CompletableFuture<Body> readWhole(Request request, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        CompletableFuture<Body> whole = new CompletableFuture<>();
        Content.Sink intoBytes = (last, chunk, copied) -> {
            bytes.put(chunk);
            copied.succeeded();
        };
        Content.copy(
                request,
                intoBytes,
                Callback.from(
                        () -> whole.complete(new Body.Bytes(bytes.array())),
                        failure -> whole.completeExceptionally(cutOff(failure))));
        return whole;
    }

    private static ProblemException cutOff(Throwable cause) {
        return BAD_REQUEST
                .because("The body did not arrive whole, or came too slowly. Nothing was written.")
                .causedBy(cause);
    }

    /** Keeps the client's failures apart from the store's own. The first read sends 100 Continue. */
    private static final class ClientStream extends BulkInputStream {
        private final InputStream body;

        ClientStream(Request request) {
            this.body = Content.Source.asInputStream(request);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) {
            try {
                return body.read(buffer, offset, length);
            } catch (IOException | RuntimeException e) {
                throw cutOff(e);
            }
        }

        /** Gives back the network buffer that was being read. Closing Jetty's stream would fail the rest of the request. */
        @Override
        public void close() {
            try {
                body.skipNBytes(body.available());
            } catch (IOException e) {
                throw cutOff(e);
            }
        }
    }
}

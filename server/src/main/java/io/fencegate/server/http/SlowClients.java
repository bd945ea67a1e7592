package io.fencegate.server.http;

import io.fencegate.common.MemoryBudget;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.ProblemException;
import io.fencegate.server.resilience.QueuedBulkhead;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Scheduler;

/**
 * Keeps slow clients from using the server up. A small body is read whole before its request gets a thread. A large
 * one needs a place among the uploads, and must keep a {@link MinimumDataRate}. What a refused request has not sent yet is read
 * and dropped without a thread, so that its sender sees the answer and not a broken pipe.
 */
public final class SlowClients extends Handler.Wrapper {
    /** A request attribute: the {@link ProblemException} to answer with, in place of running the route. */
    static final String REFUSAL = SlowClients.class.getName() + ".refusal";

    private static final int BUFFERED_BYTES = 32 << 20;

    /** Bodies this small are always let in, so that lease calls work whatever else goes on. */
    private static final int FREE_BYTES = 1024;

    /** The buffers of an upload. HDFS reserves its own on top. */
    private static final int UPLOAD_BYTES = 512 * 1024;

    private final QueuedBulkhead uploads;
    private final Duration patience;
    private final MemoryBudget memory;
    private final Semaphore buffers = new Semaphore(BUFFERED_BYTES);

    public SlowClients(QueuedBulkhead uploads, Duration patience, MemoryBudget memory) {
        this.memory = memory;
        this.uploads = uploads;
        this.patience = patience;
    }

    @Override
    public boolean handle(Request request, Response original, Callback callback) throws Exception {
        MemoryBudget.Reservation heap = reservationFor(request);
        if (memory.isOverdrawn()) {
            original.getHeaders().put("Connection", "close");
        }
        MinimumDataRate pace = new MinimumDataRate(request, patience);
        Response response = pace.watch(original);
        long length = request.getLength();
        if (length == 0 || (length < 0 && !request.getHeaders().contains("Transfer-Encoding"))) {
            return super.handle(request, response, callback);
        }
        if (length > 0 && length <= Limits.SMALL_BODY_BYTES && request.getAttribute(REFUSAL) == null) {
            int cost = length <= FREE_BYTES ? 0 : (int) length;
            if (tryBuffer(request, cost, heap)) {
                new SmallBody(
                                request,
                                (int) length,
                                patience,
                                whole -> run(whole, response, callback),
                                callback::failed)
                        .run();
                return true;
            }
        }
        stream(pace.watch(request), response, callback);
        return true;
    }

    /** The headers are in memory already, and stay there as long as the request waits. */
    private MemoryBudget.Reservation reservationFor(Request request) {
        MemoryBudget.Reservation heap = memory.open();
        request.setAttribute(MemoryBudget.ATTRIBUTE, heap);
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

    /** The route copies the body once. */
    private boolean tryBuffer(Request request, int bytes, MemoryBudget.Reservation heap) {
        if (bytes == 0) {
            return true;
        }
        if (!buffers.tryAcquire(bytes)) {
            return false;
        }
        Request.addCompletionListener(request, failure -> buffers.release(bytes));
        return heap.tryHold(2L * bytes);
    }

    private void stream(MinimumDataRate.PacedRequest request, Response response, Callback callback) {
        Callback thenDiscard = Callback.from(() -> discardRest(request, callback), callback::failed);
        MemoryBudget.Reservation uploadBuffers = memory.open();
        boolean entered = false;
        try {
            if (request.getAttribute(REFUSAL) == null) {
                uploads.enter(uploadBuffers, UPLOAD_BYTES);
                entered = true;
            }
        } catch (ProblemException full) {
            request.setAttribute(REFUSAL, full);
        }
        try {
            run(request, response, thenDiscard);
        } finally {
            uploadBuffers.close();
            if (entered) {
                uploads.leave();
            }
        }
    }

    private void run(Request request, Response response, Callback callback) {
        try {
            if (!super.handle(request, response, callback)) {
                Response.writeError(request, response, callback, 404);
            }
        } catch (Exception e) {
            callback.failed(e);
        }
    }

    private void discardRest(MinimumDataRate.PacedRequest request, Callback done) {
        if (!request.mayStillBeSending()) {
            done.succeeded();
            return;
        }
        Scheduler.Task cutOff = MinimumDataRate.closeAfter(request, patience);
        Content.Source.consumeAll(request.getWrapped(), Callback.from(() -> {
            cutOff.cancel();
            done.succeeded();
        }));
    }
}

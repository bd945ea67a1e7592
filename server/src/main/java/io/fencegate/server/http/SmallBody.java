package io.fencegate.server.http;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Consumer;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/** Collects a body of known length as it arrives, holding no thread, and then hands on a request that has it whole. */
final class SmallBody implements Runnable {
    private final Request request;
    private final ByteBuffer bytes;
    private final Duration patience;
    private final Consumer<Request> onWhole;
    private final Consumer<Throwable> onFailure;
    private Scheduler.@Nullable Task cutOff;

    SmallBody(
            Request request, int length, Duration patience, Consumer<Request> onWhole, Consumer<Throwable> onFailure) {
        this.request = request;
        this.bytes = ByteBuffer.allocate(length);
        this.patience = patience;
        this.onWhole = onWhole;
        this.onFailure = onFailure;
    }

    @Override
    public void run() {
        Content.Chunk chunk;
        do {
            chunk = request.read();
            if (chunk == null) {
                cutOff = cutOff != null ? cutOff : MinimumDataRate.closeAfter(request, patience);
                request.demand(this);
                return;
            }
            bytes.put(chunk.getByteBuffer());
            chunk.release();
        } while (!chunk.isLast() && !Content.Chunk.isFailure(chunk));
        if (cutOff != null) {
            cutOff.cancel();
        }
        if (Content.Chunk.isFailure(chunk)) {
            onFailure.accept(BAD_REQUEST
                    .because("The body did not arrive whole, or came too slowly. Nothing was written.")
                    .causedBy(chunk.getFailure()));
            return;
        }
        Content.Source whole = Content.Source.from(bytes.flip());
        onWhole.accept(new Request.Wrapper(request) {
            @Override
            public Content.Chunk read() {
                return whole.read();
            }

            @Override
            public void demand(Runnable demandCallback) {
                whole.demand(demandCallback);
            }
        });
    }
}

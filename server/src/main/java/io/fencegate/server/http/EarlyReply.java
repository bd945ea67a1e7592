package io.fencegate.server.http;

import io.fencegate.web.Reply;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/** Keeps a client waiting for work that outlasts its timeout, as S3 does: the start of the answer goes out early, and spaces follow. */
final class EarlyReply {
    private final Response response;
    private final Duration pause;
    private Scheduler.@Nullable Task next;
    private CompletableFuture<Void> written = CompletableFuture.completedFuture(null);
    private int sentAhead = -1;
    private boolean stopped;

    EarlyReply(Response response, Duration pause) {
        this.response = response;
        this.pause = pause;
    }

    /** Sends this start of the answer, unless the whole is there within the pause. */
    synchronized void offer(Reply start) {
        if (!stopped) {
            next = response.getRequest().getComponents().getScheduler().schedule(() -> send(start), pause);
        }
    }

    private synchronized void send(Reply start) {
        if (stopped) {
            return;
        }
        byte[] bytes = {' '};
        if (sentAhead < 0) {
            response.setStatus(start.status());
            start.headers().forEach(response.getHeaders()::put);
            bytes = start.body().readUpTo(Integer.MAX_VALUE);
            sentAhead = bytes.length;
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        written = done;
        response.write(false, ByteBuffer.wrap(bytes), Callback.from(done));
        var unused = done.thenRun(() -> offer(start));
    }

    /** Sends nothing further ahead, and says whether anything has gone. */
    synchronized boolean stop() {
        stopped = true;
        if (next != null) {
            next.cancel();
        }
        return sentAhead >= 0;
    }

    /** Sends the answer, or as much of it as has not gone ahead. */
    void finish(Reply reply, Callback done) {
        if (!stop()) {
            ReplySender.send(reply, response, done);
            return;
        }
        ByteBuffer rest =
                ByteBuffer.wrap(reply.body().readUpTo(Integer.MAX_VALUE)).position(sentAhead);
        var unused = written.whenComplete((nothing, failure) -> {
            if (failure == null) {
                response.write(true, rest, done);
            } else {
                done.failed(failure);
            }
        });
    }
}

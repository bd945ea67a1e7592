package io.fencegate.server.http;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.Body;
import io.fencegate.web.Reply;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.content.ByteBufferContentSource;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Writes answers, in slices, so that a client's data rate is seen as they go out. */
final class ReplySender {
    private static final int SLICE_BYTES = 128 * 1024;

    private ReplySender() {}

    /** Bytes in memory are sent without holding a thread. A stream is copied on this one, which throws if it breaks off. */
    static void send(Reply reply, Response response, Callback done) {
        if (reply.body() instanceof Body.Bytes whole) {
            byte[] bytes = whole.bytes();
            List<ByteBuffer> slices = new ArrayList<>();
            for (int from = 0; from < bytes.length; from += SLICE_BYTES) {
                slices.add(ByteBuffer.wrap(bytes, from, Math.min(SLICE_BYTES, bytes.length - from)));
            }
            begin(reply, response);
            Content.copy(new ByteBufferContentSource(slices), response, done);
            return;
        }
        try (InputStream content = reply.body().open()) {
            copy(reply, content, response);
        } catch (IOException e) {
            throw UNAVAILABLE
                    .because("The download broke off: %s", Text.rootMessage(e))
                    .causedBy(e);
        }
        done.succeeded();
    }

    /** The headers wait for the first bytes, so that a file which cannot be read still gets a clean error. */
    private static void copy(Reply reply, InputStream content, Response response) throws IOException {
        long left = reply.body().length();
        byte[] buffer = new byte[(int) Math.min(left, SLICE_BYTES)];
        do {
            int wanted = (int) Math.min(left, buffer.length);
            if (content.readNBytes(buffer, 0, wanted) < wanted) {
                throw new EOFException("the file ended early");
            }
            if (!response.isCommitted()) {
                begin(reply, response);
            }
            left -= wanted;
            Content.Sink.write(response, left == 0, ByteBuffer.wrap(buffer, 0, wanted));
        } while (left > 0);
    }

    private static void begin(Reply reply, Response response) {
        response.setStatus(reply.status());
        if (reply.body().length() > 0) {
            response.getHeaders().put("Content-Length", reply.body().length());
        }
        reply.headers().forEach(response.getHeaders()::put);
    }
}

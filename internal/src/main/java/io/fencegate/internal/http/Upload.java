package io.fencegate.internal.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.protocol.internal.Text;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A streamed request body, which may take any time as long as it moves. */
public final class Upload {
    private static final int CHUNK_BYTES = 128 * 1024;

    private final Callable<InputStream> source;
    private final long length;
    private final boolean repeatable;
    private volatile long lastMoved = System.nanoTime();
    private volatile boolean readingSource;
    private volatile boolean opened;
    private volatile @Nullable Exception sourceFailure;

    /** The source is opened for each attempt, if it is repeatable. The length is -1 if it is not known. */
    public Upload(Callable<InputStream> source, long length, boolean repeatable) {
        this.source = source;
        this.length = length;
        this.repeatable = repeatable;
    }

    boolean isSpent() {
        return opened && !repeatable;
    }

    <T> HttpResponse<T> send(
            HttpClient http,
            HttpRequest.Builder request,
            String method,
            HttpResponse.BodyHandler<T> handler,
            Duration timeout)
            throws IOException, InterruptedException {
        lastMoved = System.nanoTime();
        var stream =
                new ChunkPublisher(this::open, (int) (length < 0 ? CHUNK_BYTES : Math.min(CHUNK_BYTES, length + 1)));
        Future<HttpResponse<T>> response = http.sendAsync(
                request.method(
                                method,
                                length > 0
                                        ? BodyPublishers.fromPublisher(stream, length)
                                        : BodyPublishers.fromPublisher(stream))
                        .build(),
                handler);
        try {
            while (readingSource || System.nanoTime() - lastMoved < timeout.toNanos()) {
                try {
                    return response.get(100, MILLISECONDS);
                } catch (TimeoutException stillRunning) {
                    // Look at its progress again.
                }
            }
            throw new HttpTimeoutException("the upload stalled");
        } catch (ExecutionException e) {
            Exception own = sourceFailure;
            if (own != null) {
                throw new UncheckedIOException(
                        "Could not read the content, so nothing was written: " + Text.rootMessage(own),
                        new IOException(own));
            }
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e);
        } finally {
            response.cancel(true);
        }
    }

    private InputStream open() {
        opened = true;
        try {
            return new FilterInputStream(source.call()) {
                @Override
                public int read(byte[] buffer, int offset, int length) {
                    readingSource = true;
                    try {
                        return in.read(buffer, offset, length);
                    } catch (IOException | RuntimeException e) {
                        throw failed(e);
                    } finally {
                        lastMoved = System.nanoTime();
                        readingSource = false;
                    }
                }
            };
        } catch (Exception e) {
            throw failed(e);
        }
    }

    /** Notes that the failure is the caller's own, and not the connection's. */
    private RuntimeException failed(Exception cause) {
        sourceFailure = cause;
        return new IllegalStateException(cause);
    }
}

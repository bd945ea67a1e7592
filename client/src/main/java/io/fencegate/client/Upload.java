package io.fencegate.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.protocol.internal.Text;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A streamed request body, which may take any time as long as it moves. */
final class Upload {
    private final Content content;
    private volatile long lastMoved = System.nanoTime();
    private volatile boolean readingSource;
    private volatile boolean opened;
    private volatile @Nullable Exception sourceFailure;

    Upload(Content content) {
        this.content = content;
    }

    boolean isSpent() {
        return opened && !content.repeatable;
    }

    <T> HttpResponse<T> send(
            HttpClient http,
            HttpRequest.Builder request,
            String method,
            HttpResponse.BodyHandler<T> handler,
            Duration patience)
            throws IOException, InterruptedException {
        lastMoved = System.nanoTime();
        BodyPublisher stream = BodyPublishers.ofInputStream(this::open);
        Future<HttpResponse<T>> response = http.sendAsync(
                request.method(
                                method,
                                content.length > 0 ? BodyPublishers.fromPublisher(stream, content.length) : stream)
                        .build(),
                handler);
        try {
            while (readingSource || System.nanoTime() - lastMoved < patience.toNanos()) {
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
            return new FilterInputStream(content.source.open()) {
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
        } catch (IOException e) {
            throw failed(e);
        }
    }

    /** Unchecked, because some JDKs take an IOException here for the end of the body, and would store half a file. */
    private RuntimeException failed(Exception cause) {
        sourceFailure = cause;
        return new IllegalStateException(cause);
    }
}

package io.fencegate.internal.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;

/** Reads a response body into memory, and fails if that stalls. The timeout of an HTTP request ends with the response's headers. */
final class BoundedBody implements HttpResponse.BodySubscriber<byte[]> {
    private final HttpResponse.BodySubscriber<byte[]> bytes = HttpResponse.BodySubscribers.ofByteArray();
    private final CompletableFuture<byte[]> body = bytes.getBody().toCompletableFuture();
    private volatile long lastMoved = System.nanoTime();

    private BoundedBody(Duration timeout) {
        failIfStalled(timeout.toNanos());
    }

    private void failIfStalled(long timeout) {
        long left = lastMoved + timeout - System.nanoTime();
        if (left <= 0) {
            body.completeExceptionally(new HttpTimeoutException("the answer broke off"));
        } else if (!body.isDone()) {
            // Unlike a delayed task, this timer is taken back when the body has arrived.
            var unused =
                    body.copy().orTimeout(left, NANOSECONDS).whenComplete((whole, timedOut) -> failIfStalled(timeout));
        }
    }

    static HttpResponse.BodyHandler<byte[]> within(Duration timeout) {
        return headers -> new BoundedBody(timeout);
    }

    /** As {@link #within}, except that a body which is announced as larger is not fetched, and reads as no bytes. */
    static HttpResponse.BodyHandler<byte[]> unlessLarger(long bytes, Duration timeout) {
        return head -> head.headers().firstValueAsLong("Content-Length").orElse(0) <= bytes
                ? new BoundedBody(timeout)
                : HttpResponse.BodySubscribers.mapping(
                        HttpResponse.BodySubscribers.ofInputStream(), BoundedBody::dropped);
    }

    private static byte[] dropped(InputStream body) {
        try (body) {
            return new byte[0];
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public CompletionStage<byte[]> getBody() {
        return body;
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        var unused = body.exceptionally(timedOut -> {
            subscription.cancel();
            return new byte[0];
        });
        bytes.onSubscribe(subscription);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        lastMoved = System.nanoTime();
        bytes.onNext(buffers);
    }

    @Override
    public void onError(Throwable failure) {
        bytes.onError(failure);
    }

    @Override
    public void onComplete() {
        bytes.onComplete();
    }
}

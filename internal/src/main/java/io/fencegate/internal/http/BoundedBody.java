package io.fencegate.internal.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;

/** Reads a response body into memory within a time. The timeout of an HTTP request ends with the response's headers. */
final class BoundedBody implements HttpResponse.BodySubscriber<byte[]> {
    private final HttpResponse.BodySubscriber<byte[]> bytes = HttpResponse.BodySubscribers.ofByteArray();
    private final CompletableFuture<byte[]> body;

    private BoundedBody(Duration timeout) {
        body = bytes.getBody().toCompletableFuture().orTimeout(timeout.toMillis(), MILLISECONDS);
    }

    static HttpResponse.BodyHandler<byte[]> within(Duration timeout) {
        return headers -> new BoundedBody(timeout);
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

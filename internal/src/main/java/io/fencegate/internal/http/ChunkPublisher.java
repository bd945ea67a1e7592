package io.fencegate.internal.http;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Publishes a stream in large buffers. The JDK's own publisher takes 16 KiB at a time, and only a JVM flag changes that. */
record ChunkPublisher(Supplier<InputStream> source, int chunkBytes) implements Flow.Publisher<ByteBuffer> {
    @Override
    public void subscribe(Flow.Subscriber<? super ByteBuffer> subscriber) {
        subscriber.onSubscribe(new Chunks(subscriber));
    }

    /** Reads on the thread that asks. Whoever raises the count of events from zero works through them all. */
    private final class Chunks implements Flow.Subscription {
        private final Flow.Subscriber<? super ByteBuffer> subscriber;
        private final AtomicLong events = new AtomicLong();
        private volatile boolean cancelled;
        private @Nullable InputStream stream;

        Chunks(Flow.Subscriber<? super ByteBuffer> subscriber) {
            this.subscriber = subscriber;
        }

        @Override
        public void request(long count) {
            if (events.getAndAdd(Math.min(count, Integer.MAX_VALUE)) > 0) {
                return;
            }
            try {
                while (!cancelled && sendOne()) {
                    if (events.decrementAndGet() == 0) {
                        return;
                    }
                }
                close();
                if (!cancelled) {
                    subscriber.onComplete();
                }
            } catch (IOException | RuntimeException e) {
                try {
                    close();
                } catch (IOException also) {
                    e.addSuppressed(also);
                }
                subscriber.onError(e);
            }
        }

        private boolean sendOne() throws IOException {
            stream = stream == null ? source.get() : stream;
            byte[] chunk = new byte[chunkBytes];
            int count = stream.read(chunk, 0, chunk.length);
            if (count >= 0) {
                subscriber.onNext(ByteBuffer.wrap(chunk, 0, count));
            }
            return count >= 0;
        }

        private void close() throws IOException {
            if (stream != null) {
                stream.close();
            }
        }

        @Override
        public void cancel() {
            cancelled = true;
            request(1);
        }
    }
}

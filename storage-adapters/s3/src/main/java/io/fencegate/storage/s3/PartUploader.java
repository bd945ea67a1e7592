package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.TOO_LARGE;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.internal.Parallel;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.Body;
import io.fencegate.storage.Span;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Cuts a body into parts and sends a few at a time, while the next one arrives. */
final class PartUploader implements AutoCloseable {
    static final int MAX_PARTS = 10_000;
    static final long MAX_BYTES = 5L << 40;

    private static final long FIRST_PART_BYTES = 8L << 20;

    /** Small enough for the store to copy one within the timeout of a request. */
    private static final long COPIED_PART_BYTES = 64L << 20;

    private static final int IN_FLIGHT = 4;

    interface Sender {
        /** Gives the part's ETag. */
        String send(int number, Part part);
    }

    /** Bounded by {@link #IN_FLIGHT} times the number of uploads, which the server limits. */
    private final ExecutorService senders = Executors.newCachedThreadPool(Threads.named("s3-part"));

    /** Without a known length, parts double every thousand, so that 10,000 of them reach past {@link #MAX_BYTES}. */
    static long partSize(int number, long length) {
        return length >= 0
                ? Math.max(FIRST_PART_BYTES, length / MAX_PARTS + 1)
                : FIRST_PART_BYTES << ((number - 1) / 1000);
    }

    List<String> upload(Body body, Sender sender) {
        if (body instanceof Body.Bytes bytes) {
            return List.of(sender.send(1, Part.of(bytes.bytes())));
        }
        long length = body.length();
        List<CompletableFuture<String>> sent = new ArrayList<>();
        try {
            for (long total = 0; ; ) {
                if (Math.max(length, total) > MAX_BYTES) {
                    throw TOO_LARGE.because("A file on S3 may have at most %d bytes.", MAX_BYTES);
                }
                int number = sent.size() + 1;
                if (number > IN_FLIGHT) {
                    sent.get(number - 1 - IN_FLIGHT).join();
                }
                Part part = Part.spool(body.open(), partSize(number, length));
                if (part.size() == 0 && number > 1) {
                    part.close();
                    return sent.stream().map(CompletableFuture::join).toList();
                }
                total += part.size();
                sent.add(CompletableFuture.supplyAsync(() -> sender.send(number, part), senders)
                        .whenComplete((etag, failure) -> part.close()));
            }
        } catch (IOException e) {
            throw UNAVAILABLE
                    .because("Cannot spool the upload to the temporary folder: %s", Text.rootMessage(e))
                    .causedBy(e);
        } catch (CompletionException e) {
            throw e.getCause() instanceof ProblemException problem ? problem : e;
        } finally {
            // A part that arrived after the abort would stay behind. The client's timeouts bound this wait.
            sent.forEach(part -> part.exceptionally(failure -> "").join());
        }
    }

    /** Has each span of an object copied, a few at a time. Empty if one of them gives nothing. */
    Optional<List<String>> copy(long size, BiFunction<Integer, Span, Optional<String>> copier) {
        long partSize = Math.max(COPIED_PART_BYTES, size / MAX_PARTS + 1);
        int count = (int) ((size + partSize - 1) / partSize);
        Map<Integer, Optional<String>> etags = new ConcurrentSkipListMap<>();
        Parallel.forEach(
                IntStream.range(0, count)
                        .takeWhile(i -> !etags.containsValue(Optional.<String>empty()))
                        .iterator(),
                Math.min(count, IN_FLIGHT),
                RuntimeException.class,
                i -> etags.put(
                        i, copier.apply(i + 1, new Span(i * partSize, Math.min(partSize, size - i * partSize)))));
        return Optional.of(etags.values().stream().flatMap(Optional::stream).toList())
                .filter(all -> all.size() == count);
    }

    @Override
    public void close() {
        senders.shutdownNow();
    }
}

package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.TOO_LARGE;

import io.fencegate.internal.Parallel;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.Body;
import io.fencegate.storage.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import software.amazon.awssdk.checksums.spi.ChecksumAlgorithm;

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

    interface Copier {
        /** Gives the part's ETag, or nothing if the source has gone. */
        Optional<String> copy(int number, Bucket.Source source, Span span);
    }

    /** Bounded by {@link #IN_FLIGHT} times the number of uploads, which the server limits. */
    private final ExecutorService senders = Executors.newCachedThreadPool(Threads.named("s3-part"));

    /** Without a known length, parts double every thousand, so that 10,000 of them reach past {@link #MAX_BYTES}. */
    static long partSize(int number, long length) {
        return length >= 0
                ? Math.max(FIRST_PART_BYTES, length / MAX_PARTS + 1)
                : FIRST_PART_BYTES << ((number - 1) / 1000);
    }

    /** The algorithm is that of the checksum which each part is given. */
    List<String> upload(Body body, ChecksumAlgorithm algorithm, Sender sender) {
        if (body instanceof Body.Bytes) {
            return List.of(sender.send(1, Part.whole(body, algorithm)));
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
                Part part = Part.spool(body.open(), partSize(number, length), algorithm);
                if (part.size() == 0 && number > 1) {
                    part.close();
                    return sent.stream().map(CompletableFuture::join).toList();
                }
                total += part.size();
                sent.add(CompletableFuture.supplyAsync(() -> sender.send(number, part), senders)
                        .whenComplete((etag, failure) -> part.close()));
            }
        } catch (CompletionException e) {
            throw e.getCause() instanceof ProblemException problem ? problem : e;
        } finally {
            // A part that arrived after the abort would stay behind. The client's timeouts bound this wait.
            sent.forEach(part -> part.exceptionally(failure -> "").join());
        }
    }

    /** Has the sources copied in order, a few spans at a time. Empty if one of them gives nothing. */
    Optional<List<String>> copy(List<Bucket.Source> sources, Copier copier) {
        record Piece(Bucket.Source source, Span span) {}
        long total = sources.stream().mapToLong(Bucket.Source::size).sum();
        long pieceSize = Math.max(COPIED_PART_BYTES, total / Math.max(1, MAX_PARTS - sources.size()) + 1);
        List<Piece> pieces = new ArrayList<>();
        for (Bucket.Source source : sources) {
            // Equal pieces, because only the last one of an upload may be small.
            long count = (source.size() + pieceSize - 1) / pieceSize;
            for (long i = 0; i < count; i++) {
                long offset = source.size() * i / count;
                pieces.add(new Piece(source, new Span(offset, source.size() * (i + 1) / count - offset)));
            }
        }
        Map<Integer, Optional<String>> etags = new ConcurrentSkipListMap<>();
        Parallel.forEach(
                IntStream.range(0, pieces.size())
                        .takeWhile(i -> !etags.containsValue(Optional.<String>empty()))
                        .iterator(),
                Math.min(pieces.size(), IN_FLIGHT),
                RuntimeException.class,
                i -> etags.put(
                        i,
                        copier.copy(i + 1, pieces.get(i).source(), pieces.get(i).span())));
        return Optional.of(etags.values().stream().flatMap(Optional::stream).toList())
                .filter(all -> all.size() == pieces.size());
    }

    @Override
    public void close() {
        senders.shutdownNow();
    }
}

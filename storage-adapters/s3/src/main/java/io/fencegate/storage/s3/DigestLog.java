package io.fencegate.storage.s3;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.storage.Digests;
import io.fencegate.storage.FileInfo;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The digests of a path's latest versions, newest first. They are kept in its {@link FenceRecord}, because an object's metadata
 * is fixed before its bytes arrive. This is a stored format: see {@code docs/formats.md}.
 *
 * <p>An entry names its version by the ETag of {@link FileInfo}, which is made from the write id and the store's own ETag. So it
 * describes no other bytes, whether its write has failed or the object was replaced around the gateway.
 */
record DigestLog(List<Entry> entries) {
    static final DigestLog EMPTY = new DigestLog(List.of());

    /** The MD5s of old versions are for restoring those. */
    private static final int OLD_VERSIONS = 8;

    record Entry(String etag, Digests digests) {}

    Optional<Digests> of(FileInfo version) {
        return entries.stream()
                .filter(entry -> entry.etag().equals(version.etag()))
                .map(Entry::digests)
                .findFirst();
    }

    /** The version that is replaced keeps all of its digests, because the write may fail. */
    DigestLog plus(String etag, Digests written, @Nullable FileInfo replaced) {
        Predicate<Entry> isReplaced = entry -> replaced != null && entry.etag().equals(replaced.etag());
        Stream<Entry> old = entries.stream()
                .filter(isReplaced.negate())
                .limit(OLD_VERSIONS)
                .map(entry -> new Entry(entry.etag(), Digests.of(entry.digests().md5(), null)));
        return new DigestLog(
                Stream.of(Stream.of(new Entry(etag, written)), entries.stream().filter(isReplaced), old)
                        .flatMap(Function.identity())
                        .toList());
    }

    /** A generous estimate of its size in memory. */
    int bytes() {
        return entries.stream()
                .mapToInt(entry -> 400
                        + 128
                                * requireNonNullElse(entry.digests().parts(), List.of())
                                        .size())
                .sum();
    }
}

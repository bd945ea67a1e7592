package io.fencegate.storage.s3;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fencegate.protocol.FilePath;
import org.jspecify.annotations.Nullable;

/**
 * The fence record that this gateway last saw for each path, with its change settled. It may be outdated, so it is used
 * only where a swap then confirms it.
 */
final class FenceRecordCache {
    private static final int MAX_BYTES = 8 << 20;

    private record Entry(FenceRecords.@Nullable Version version, boolean shared) {
        int bytes() {
            return version == null
                    ? 0
                    : 600 * version.record().log().entries().size()
                            + 80 * version.record().editKeys().keys().size()
                            + requireNonNullElse(version.record().digests(), DigestLog.EMPTY)
                                    .bytes();
        }
    }

    private final Cache<FilePath, Entry> cache = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_BYTES)
            .weigher((FilePath path, Entry entry) -> 768 + 4 * path.value().length() + entry.bytes())
            .build();

    FenceRecords.@Nullable Version get(FilePath path) {
        Entry entry = cache.getIfPresent(path);
        return entry == null ? null : entry.version();
    }

    /** Whether this gateway has worked on the path lately, even if it has {@linkplain #forget forgotten} the record. */
    boolean knows(FilePath path) {
        return cache.getIfPresent(path) != null;
    }

    /** Whether someone else had changed the record when that was last found out. They are likely to do so again. */
    boolean isShared(FilePath path) {
        Entry entry = cache.getIfPresent(path);
        return entry != null && entry.shared();
    }

    void setShared(FilePath path, boolean shared) {
        cache.asMap().compute(path, (same, old) -> new Entry(old == null ? null : old.version(), shared));
    }

    FenceRecords.Version remember(FilePath path, FenceRecords.Version settled) {
        cache.asMap().compute(path, (same, old) -> new Entry(settled, old != null && old.shared()));
        return settled;
    }

    void forget(FilePath path) {
        cache.asMap().compute(path, (same, old) -> new Entry(null, old != null && old.shared()));
    }
}

package io.fencegate.storage.s3;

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

    private final Cache<FilePath, FenceRecords.Version> cache = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_BYTES)
            .weigher((FilePath path, FenceRecords.Version version) -> 768
                    + 4 * path.value().length()
                    + 600 * version.record().log().entries().size()
                    + 80 * version.record().editKeys().keys().size())
            .build();

    FenceRecords.@Nullable Version get(FilePath path) {
        return cache.getIfPresent(path);
    }

    FenceRecords.Version remember(FilePath path, FenceRecords.Version settled) {
        cache.put(path, settled);
        return settled;
    }

    void forget(FilePath path) {
        cache.invalidate(path);
    }
}

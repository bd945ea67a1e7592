package io.fencegate.storage.s3;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fencegate.protocol.FilePath;
import org.jspecify.annotations.Nullable;

/** What this gateway last saw of each path. It may be outdated, so it is used only where a swap then confirms it. */
final class Guesses {
    private static final int MAX_BYTES = 16 << 20;

    /** A settled record and, if {@code read}, the object as it was read afterwards. */
    record Guess(Records.Version version, boolean read, Bucket.@Nullable StoredObject object) {}

    private final Cache<FilePath, Guess> cache = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_BYTES)
            .weigher((FilePath path, Guess guess) -> 1024
                    + 2 * path.value().length()
                    + 72 * guess.version().record().editKeys().keys().size())
            .build();

    @Nullable
    Guess get(FilePath path) {
        return cache.getIfPresent(path);
    }

    Records.Version remember(FilePath path, Records.Version settled) {
        cache.put(path, new Guess(settled, false, null));
        return settled;
    }

    /** Adds the object to the guess that stood before the read began, if that still stands. */
    void rememberRead(FilePath path, @Nullable Guess before, Bucket.@Nullable StoredObject object) {
        if (before != null) {
            cache.asMap().replace(path, before, new Guess(before.version(), true, object));
        }
    }

    void forget(FilePath path) {
        cache.invalidate(path);
    }
}

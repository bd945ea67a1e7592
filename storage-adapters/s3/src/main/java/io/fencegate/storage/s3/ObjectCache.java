package io.fencegate.storage.s3;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fencegate.protocol.FilePath;
import io.fencegate.storage.LastEdit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What this gateway last saw of each path's object. It is a guess, which the HEAD of the next write confirms. */
final class ObjectCache {
    /** Above this, the time to send a file's bytes outweighs the round trips that keeping them would save. */
    private static final int MAX_FILE_BYTES = 256 << 10;

    private static final int MAX_BYTES = 4 << 20;

    /**
     * @param present the object's attributes and protections, or null if there is none
     * @param edit only if this gateway made the object by an edit
     */
    record Guess(@Nullable Replacement present, @Nullable LastEdit edit) {
        static final Guess ABSENT = new Guess(null, null);

        private int bytes() {
            return (present == null ? 0 : present.bytes())
                    + (edit == null
                            ? 0
                            : edit.content().bytes().length
                                    + 80 * edit.keys().keys().size());
        }
    }

    private final Cache<FilePath, Guess> cache = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_BYTES)
            .weigher((FilePath path, Guess guess) -> 512 + 2 * path.value().length() + guess.bytes())
            .build();

    @Nullable
    Guess get(FilePath path) {
        return cache.getIfPresent(path);
    }

    /** An answer to HEAD or GET shows neither tags nor grants, so those are guessed to be as before. */
    void saw(FilePath path, Bucket.@Nullable StoredObject object) {
        cache.asMap().compute(path, (same, old) -> {
            if (object == null) {
                return Guess.ABSENT;
            }
            Replacement before = old == null ? null : old.present();
            LastEdit edit = old == null ? null : old.edit();
            return new Guess(
                    new Replacement(
                            object.info().attributes(),
                            ObjectProtections.guess(
                                    object.protectionHeaders(), before == null ? Map.of() : before.protections())),
                    edit != null && edit.info().etag().equals(object.info().etag()) ? edit : null);
        });
    }

    void wrote(FilePath path, Replacement replacement, @Nullable LastEdit edit) {
        cache.put(
                path, new Guess(replacement, edit != null && edit.content().length() <= MAX_FILE_BYTES ? edit : null));
    }
}

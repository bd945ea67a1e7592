package io.fencegate.locks.blob;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One object in an object store. A request that gets no usable answer fails with {@code unavailable}. */
public interface Blob extends AutoCloseable {
    /** The ETag is null if there is no object. The time is the store's Date header, in whole seconds. */
    record Look(@Nullable String etag, Instant storeTime) {}

    record Content(String text, String etag) {}

    /** How far the Date header can be behind the store's clock. Servers cache it. */
    Duration dateLag();

    Look look();

    Optional<Content> read();

    /** Sent once. Gives the new ETag, or nothing if the object does not have the expected one (for null: exists). */
    Optional<String> swap(String text, @Nullable String expectedEtag);

    @Override
    void close();
}

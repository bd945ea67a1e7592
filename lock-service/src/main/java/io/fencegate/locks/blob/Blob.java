package io.fencegate.locks.blob;

import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.ThrottledException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One object in an object store. Only a {@link ThrottledException} or a {@link StoreRefusedException} proves that a request was not carried out. */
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

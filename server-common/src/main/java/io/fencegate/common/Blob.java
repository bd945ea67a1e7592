package io.fencegate.common;

import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.ThrottledException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * One small object in an object store, which is changed only by conditional writes.
 *
 * <p>Each method makes one request, and fails with a {@link ProblemException}. Only a {@link ThrottledException} or a
 * {@link StoreRefusedException} proves that the request was not carried out.
 */
public interface Blob extends AutoCloseable {
    /** Opens blobs in one kind of store. Implementations are found with {@link ServiceLoader}. */
    interface Provider {
        /** The scheme of the URLs that it serves, such as {@code s3}. */
        String scheme();

        /**
         * Connects to the object with this key below the location. The object need not exist.
         *
         * @throws SetupException if the location is malformed, or the store ignores conditions
         */
        Blob open(StoreSettings settings, String key);
    }

    /** The ETag is null if there is no object. The time is the store's Date header, in whole seconds. */
    record Head(@Nullable String etag, Instant storeTime) {}

    /** One version of the object. */
    record Content(String text, String etag) {}

    /** How far the Date header can be behind the store's clock. Servers cache it. */
    Duration dateLag();

    /** Reads the ETag and the store's time, without the content. */
    Head head();

    /** Empty if there is no object. */
    Optional<Content> read();

    /**
     * Replaces the object if it has that ETag or, for null, creates it if there is none. It is never sent twice.
     *
     * @return the new ETag, or nothing if the condition failed
     */
    Optional<String> swap(String text, @Nullable String expectedEtag);

    /** Closes the connections. */
    @Override
    void close();
}

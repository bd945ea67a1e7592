package io.fencegate.storage;

import io.fencegate.protocol.ContentHeader;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What is stored with a file's bytes and sent with them. The store's own protections are attributes too, but no caller
 * can see or set them: {@link FileStore#stageWrite} carries them over.
 *
 * @param headers always has a Content-Type
 * @param metadata the user's own entries, with names in lower case
 */
public record Attributes(Map<ContentHeader, String> headers, Map<String, String> metadata) {
    public static final Attributes NONE = new Attributes(Map.of(), Map.of());

    /** Copies the maps, and adds the default Content-Type if there is none. */
    public Attributes {
        Map<ContentHeader, String> withType = new EnumMap<>(Map.of(ContentHeader.TYPE, ContentHeader.DEFAULT_TYPE));
        withType.putAll(headers);
        headers = Collections.unmodifiableMap(withType);
        metadata = Collections.unmodifiableMap(new TreeMap<>(metadata));
    }

    /** Null if the file has no such header. */
    public @Nullable String header(ContentHeader name) {
        return headers.get(name);
    }
}

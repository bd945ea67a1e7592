package io.fencegate.storage;

import static io.fencegate.protocol.ProblemCode.TOO_LARGE;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.RefusedException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Attributes} that a change sets. An empty value removes one, and those that are not named stay.
 *
 * @param resets what the new version does not take over from the old one
 * @param s3Headers the {@link S3Headers} that it asks for. Uploads of formats 1 and 2 were stored without them.
 */
public record AttributeChanges(
        Map<ContentHeader, String> headers,
        Map<String, String> metadata,
        Set<Reset> resets,
        @Nullable Map<String, String> s3Headers) {
    public static final AttributeChanges NONE = new AttributeChanges(Map.of(), Map.of());

    /** Something that a write keeps, unless it is told not to. None of them weakens encryption or access. */
    public enum Reset {
        /** All headers and metadata. An empty value of metadata is then stored like any other. */
        ATTRIBUTES,
        /** The grants of an ACL on S3. */
        GRANTS,
        /** The tags on S3, if the version is a copy of an object that has tags of its own. */
        TAGS,
        /** The storage class on S3. */
        STORAGE_CLASS
    }

    /** Changes that reset nothing. */
    public AttributeChanges(Map<ContentHeader, String> headers, Map<String, String> metadata) {
        this(headers, metadata, Set.of(), Map.of());
    }

    @Override
    public Map<String, String> s3Headers() {
        return requireNonNullElse(s3Headers, Map.of());
    }

    /** Whether they are a reason to copy a file onto itself. */
    public boolean renewsTheFile() {
        return resets.contains(Reset.ATTRIBUTES)
                || resets.contains(Reset.STORAGE_CLASS)
                || !s3Headers().isEmpty();
    }

    /** These changes, for a file whose bytes are then changed again. */
    public AttributeChanges forOtherBytes() {
        return new AttributeChanges(headers, Attributes.forOtherBytes(metadata), resets, s3Headers);
    }

    /**
     * The attributes of the file's next version.
     *
     * @throws RefusedException with {@code too-large}, if this adds metadata past the limit
     */
    public Attributes applyTo(Attributes old) {
        Attributes next = resets.contains(Reset.ATTRIBUTES)
                ? new Attributes(merged(Map.of(), headers), metadata)
                : new Attributes(merged(old.headers(), headers), merged(old.metadata(), metadata));
        boolean pastLimit =
                size(next) > Limits.METADATA_BYTES || next.metadata().size() > Limits.METADATA_ENTRIES;
        if (pastLimit
                && (size(next) > size(old)
                        || next.metadata().size() > old.metadata().size())) {
            throw TOO_LARGE.because(
                    "A file's metadata may have at most %d entries, of %d bytes together. Those that it has already count too. Send an empty value to remove one.",
                    Limits.METADATA_ENTRIES, Limits.METADATA_BYTES);
        }
        return next;
    }

    /** These changes, and then the later ones. These must reset nothing, and ask nothing of S3. */
    public AttributeChanges then(AttributeChanges later) {
        return new AttributeChanges(
                overlaid(headers, later.headers), overlaid(metadata, later.metadata), later.resets, later.s3Headers);
    }

    /** These changes, and then this one. */
    public AttributeChanges with(ContentHeader header, String value) {
        return then(new AttributeChanges(Map.of(header, value), Map.of()));
    }

    private static <K> Map<K, String> overlaid(Map<K, String> below, Map<K, String> above) {
        Map<K, String> both = new HashMap<>(below);
        both.putAll(above);
        return both;
    }

    private static <K> Map<K, String> merged(Map<K, String> old, Map<K, String> changes) {
        Map<K, String> next = overlaid(old, changes);
        changes.keySet().forEach(name -> next.remove(name, ""));
        return next;
    }

    private static int size(Attributes attributes) {
        return attributes.metadata().entrySet().stream()
                .mapToInt(entry -> entry.getKey().length() + entry.getValue().length())
                .sum();
    }
}

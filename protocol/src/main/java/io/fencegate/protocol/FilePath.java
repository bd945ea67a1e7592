package io.fencegate.protocol;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;

import io.fencegate.protocol.internal.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The path of a file: UTF-8 segments joined by {@code /}. Two different values never name the same file. */
public record FilePath(String value) {
    /** The first segment under which Fencegate keeps its own state. */
    public static final String RESERVED = "_fencegate";

    /** The last segment in the path of a folder's <i>marker</i>, which S3 clients know as the key that ends in the folder's slash. */
    public static final String MARKER = ".fencegate-folder";

    /**
     * Checks the path.
     *
     * @throws RefusedException with {@code bad-path}, if it is too long, has a control character or an empty or dot
     *     segment, or starts with {@link #RESERVED}
     */
    public FilePath {
        if (Text.bytes(value) > Limits.PATH_BYTES) {
            throw BAD_PATH.because(
                    "A path may have at most %d bytes; this one has %d.", Limits.PATH_BYTES, Text.bytes(value));
        }
        if (!Text.isPlain(value)) {
            throw BAD_PATH.because("A path may not hold control characters or broken Unicode.");
        }
        String[] segments = value.split("/", -1);
        for (String segment : segments) {
            if (segment.isEmpty()) {
                throw BAD_PATH.because(
                        "'%s' has an empty segment. A path is not empty and has no leading, trailing or doubled '/'.",
                        value);
            }
            if (segment.equals(".") || segment.equals("..")) {
                throw BAD_PATH.because("'%s' has a '%s' segment. Spell the path out.", value, segment);
            }
        }
        if (segments[0].equals(RESERVED)) {
            throw BAD_PATH.because("%s/ is reserved for Fencegate's own state.", RESERVED);
        }
    }

    /** The path, unless the text is not a valid one. */
    public static Optional<FilePath> ifValid(String value) {
        try {
            return Optional.of(new FilePath(value));
        } catch (ProblemException invalid) {
            return Optional.empty();
        }
    }

    /** The path that an S3 key stands for. Empty unless that is a valid one, whose {@link #key} it is. */
    public static Optional<FilePath> ofKey(String key) {
        return ifValid(key.endsWith("/") ? key + MARKER : key)
                .filter(path -> path.key().equals(key));
    }

    /** Whether it names the {@linkplain #MARKER marker} of a folder. */
    public boolean isMarker() {
        return value.endsWith("/" + MARKER);
    }

    /** Its name in S3, below the storage prefix. That is the path itself, except for a marker. */
    public String key() {
        return isMarker() ? value.substring(0, value.length() - MARKER.length()) : value;
    }

    /** The parts between the slashes. */
    public List<String> segments() {
        return List.of(value.split("/", -1));
    }

    /** The folders above this path, outermost first and without the trailing slash. */
    public List<FilePath> ancestors() {
        List<FilePath> ancestors = new ArrayList<>();
        for (int slash = value.indexOf('/'); slash >= 0; slash = value.indexOf('/', slash + 1)) {
            ancestors.add(new FilePath(value.substring(0, slash)));
        }
        return ancestors;
    }

    @Override
    public String toString() {
        return value;
    }
}

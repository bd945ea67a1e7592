package io.fencegate.gateway;

import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.FileInfo;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The conditional headers of a request (RFC 9110, section 13). */
public record Preconditions(
        @Nullable String ifMatch,
        @Nullable String ifNoneMatch,
        @Nullable Instant ifUnmodifiedSince,
        @Nullable Instant ifModifiedSince) {
    public static final Preconditions NONE = new Preconditions(null, null, null, null);

    /** Fails with {@code precondition-failed} unless the file may be changed. */
    public void checkChange(FilePath path, @Nullable FileInfo current) {
        checkExpected(path, current);
        if (ifNoneMatch != null && lists(ifNoneMatch.replace("W/\"", "\""), current)) {
            throw PRECONDITION_FAILED.because("'%s' matches If-None-Match. Nothing was written.", path);
        }
    }

    /** Whether a read is answered with 304. */
    boolean notModified(FilePath path, FileInfo current) {
        checkExpected(path, current);
        return ifNoneMatch != null
                ? lists(ifNoneMatch.replace("W/\"", "\""), current)
                : ifModifiedSince != null && !changedSince(ifModifiedSince, current);
    }

    private void checkExpected(FilePath path, @Nullable FileInfo current) {
        boolean changed = ifMatch != null
                ? !lists(ifMatch, current)
                : ifUnmodifiedSince != null && current != null && changedSince(ifUnmodifiedSince, current);
        if (changed) {
            throw PRECONDITION_FAILED.because(
                    "'%s' %s. Nothing was written. Read it again.",
                    path, current == null ? "does not exist" : "is not the version that the request expects");
        }
    }

    private static boolean changedSince(Instant time, FileInfo current) {
        return current.modified().getEpochSecond() > time.getEpochSecond();
    }

    /** The quotes are optional, because shells eat them. */
    static boolean lists(String etags, @Nullable FileInfo current) {
        return current != null
                && Arrays.stream(etags.split(",", -1))
                        .map(etag -> etag.strip().replace("\"", ""))
                        .anyMatch(etag -> etag.equals("*") || etag.equals(current.etag()));
    }
}

package io.fencegate.gateway;

import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.FileInfo;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a request expects of a file's present version, with the meaning of RFC 9110, section 13. Each part may be null.
 *
 * @param ifMatch the version must have one of these ETags. A {@code *} stands for any version, and an MD5 for its bytes.
 * @param ifNoneMatch it must have none of them
 */
public record Preconditions(
        @Nullable List<String> ifMatch,
        @Nullable List<String> ifNoneMatch,
        @Nullable Instant ifUnmodifiedSince,
        @Nullable Instant ifModifiedSince) {

    public static final Preconditions NONE = new Preconditions(null, null, null, null);

    /** Fails with {@code precondition-failed} unless the file may be changed. */
    public void checkChange(FilePath path, @Nullable FileInfo current) {
        checkExpected(path, current);
        if (ifNoneMatch != null && lists(ifNoneMatch, current)) {
            throw PRECONDITION_FAILED.because("'%s' matches If-None-Match. Nothing was written.", path);
        }
    }

    /** These conditions, for a change of that file. */
    public ChangeCondition on(FilePath path) {
        return current -> checkChange(path, current);
    }

    /** Whether a read is answered with 304. */
    public boolean notModified(FilePath path, FileInfo current) {
        checkExpected(path, current);
        return ifNoneMatch != null
                ? lists(ifNoneMatch, current)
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

    static boolean lists(List<String> etags, @Nullable FileInfo current) {
        return current != null
                && Stream.of(
                                "*",
                                current.etag(),
                                current.listedEtag(),
                                current.digests().md5())
                        .filter(Objects::nonNull)
                        .anyMatch(etags::contains);
    }
}

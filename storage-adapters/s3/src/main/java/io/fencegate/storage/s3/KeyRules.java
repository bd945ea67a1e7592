package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;

import io.fencegate.common.StateFolder;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.Failures;
import java.util.regex.Pattern;

/**
 * Which keys a store can hold.
 *
 * @param prefix the storage prefix, which counts toward S3's limit
 * @param folders whether keys live in real folders, as on MinIO, where a file hides the files below it
 */
record KeyRules(String prefix, boolean folders) {
    private static final int KEY_BYTES = 1024;

    /** MinIO's own file names, and what it takes for a dot segment: it splits at backslashes too, and trims. */
    private static final Pattern MINIO_RESERVED =
            Pattern.compile("(^|/)xl\\.meta(/|$)|__XLDIR__(/|$)|(^|[/\\\\])[\\h\\v]*\\.\\.?[\\h\\v]*([/\\\\]|$)");

    /** How many folders there are above the storage root. */
    int depth() {
        return prefix.split("/", -1).length - 1;
    }

    void requireValid(FilePath path) {
        int prefixBytes = Text.bytes(prefix);
        if (prefixBytes + Text.bytes(path.key()) > KEY_BYTES) {
            throw BAD_PATH.because(
                    "Below this storage prefix a path may have at most %d bytes.", KEY_BYTES - prefixBytes);
        }
        StateFolder.requireOutside(path);
        if (folders) {
            Failures.requireShortSegments(path);
            if (MINIO_RESERVED.matcher(path.value()).find()) {
                throw BAD_PATH.because(
                        "This store reserves xl.meta, __XLDIR__, and dots between backslashes or spaces, so it cannot hold '%s'.",
                        path);
            }
        }
    }
}

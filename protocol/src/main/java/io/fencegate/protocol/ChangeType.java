package io.fencegate.protocol;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How a file was changed. */
public enum ChangeType {
    WRITE,
    /** One or more server-side edits, in one commit. */
    EDIT,
    COPY,
    /** An old version was brought back. */
    RESTORE,
    DELETE,
    /** Its tags on S3 were replaced. That makes no new version, so it is audited and is in no history. */
    TAG;

    /** The name on the wire and in stored histories, such as {@code write}. */
    @JsonValue
    public String code() {
        return name().toLowerCase(Locale.ROOT);
    }
}

package io.fencegate.protocol;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why a request failed. Every code but {@link #OUTCOME_UNKNOWN} and {@link #INTERNAL_ERROR} means that no file changed. */
public enum ProblemCode {
    BAD_REQUEST,
    BAD_PATH,
    BAD_TOKEN,
    BAD_DIGEST,
    UNAUTHORIZED,
    FORBIDDEN,
    NOT_COVERED,
    READ_ONLY_LEASE,
    NOT_FOUND,
    UNKNOWN_ROUTE,
    METHOD_NOT_ALLOWED,
    STALE_TOKEN,
    LEASE_ENDED,
    LOCK_HELD,
    WRITE_CONFLICT,
    PATH_CONFLICT,
    PRECONDITION_FAILED,
    TOO_LARGE,
    RANGE_NOT_SATISFIABLE,
    EDIT_FAILED,
    TOKEN_REQUIRED,
    STORE_REFUSED,
    STORAGE_FULL,
    DAMAGED,
    INTERNAL_ERROR,
    UNAVAILABLE,
    OUTCOME_UNKNOWN;

    /** The stable name on the wire, such as {@code stale-token}. */
    public String code() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The reverse of {@link #code}. Empty for a name that this version does not know. */
    public static Optional<ProblemCode> fromCode(String code) {
        return Arrays.stream(values())
                .filter(known -> known.code().equals(code))
                .findFirst();
    }

    /** The exception to throw; {@code detail} is a format that says what happened and what to do. */
    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency of every client
    public ProblemException because(String detail, @Nullable Object... arguments) {
        String message = String.format(Locale.ROOT, detail, arguments);
        return switch (this) {
            case UNAVAILABLE -> new TemporaryException(message);
            case STORE_REFUSED, STORAGE_FULL -> new StoreRefusedException(this, message);
            case DAMAGED -> new DamagedStateException(message);
            case OUTCOME_UNKNOWN -> new CommitUnknownException(message);
            default -> new RefusedException(this, message, null, null, null);
        };
    }
}

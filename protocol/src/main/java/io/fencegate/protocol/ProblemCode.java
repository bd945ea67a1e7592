package io.fencegate.protocol;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why a request failed. Every code but {@link #OUTCOME_UNKNOWN} and {@link #INTERNAL_ERROR} means that no file changed. */
public enum ProblemCode {
    BAD_REQUEST(400),
    BAD_PATH(400),
    BAD_TOKEN(400),
    UNAUTHORIZED(401),
    FORBIDDEN(403),
    NOT_COVERED(403),
    NOT_FOUND(404),
    UNKNOWN_ROUTE(404),
    METHOD_NOT_ALLOWED(405),
    STALE_TOKEN(409),
    LEASE_ENDED(409),
    LOCK_HELD(409),
    WRITE_CONFLICT(409),
    PATH_CONFLICT(409),
    PRECONDITION_FAILED(412),
    TOO_LARGE(413),
    RANGE_NOT_SATISFIABLE(416),
    EDIT_FAILED(422),
    TOKEN_REQUIRED(428),
    INTERNAL_ERROR(500),
    UNAVAILABLE(503),
    OUTCOME_UNKNOWN(504);

    private final int status;

    ProblemCode(int status) {
        this.status = status;
    }

    public int status() {
        return status;
    }

    /** The stable name on the wire, such as {@code stale-token}. */
    public String code() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static Optional<ProblemCode> fromCode(String code) {
        return Arrays.stream(values())
                .filter(known -> known.code().equals(code))
                .findFirst();
    }

    /** The exception to throw; {@code detail} is a format that says what happened and what to do. */
    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency of every client
    public ProblemException because(String detail, @Nullable Object... arguments) {
        return new ProblemException(Problem.of(this, String.format(Locale.ROOT, detail, arguments)));
    }
}

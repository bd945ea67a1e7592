package io.fencegate.s3;

import static io.fencegate.protocol.ProblemCode.BAD_DIGEST;
import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.BAD_TOKEN;
import static io.fencegate.protocol.ProblemCode.DAMAGED;
import static io.fencegate.protocol.ProblemCode.EDIT_FAILED;
import static io.fencegate.protocol.ProblemCode.FORBIDDEN;
import static io.fencegate.protocol.ProblemCode.INTERNAL_ERROR;
import static io.fencegate.protocol.ProblemCode.LEASE_ENDED;
import static io.fencegate.protocol.ProblemCode.LOCK_HELD;
import static io.fencegate.protocol.ProblemCode.METHOD_NOT_ALLOWED;
import static io.fencegate.protocol.ProblemCode.NOT_COVERED;
import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static io.fencegate.protocol.ProblemCode.PATH_CONFLICT;
import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;
import static io.fencegate.protocol.ProblemCode.RANGE_NOT_SATISFIABLE;
import static io.fencegate.protocol.ProblemCode.READ_ONLY_LEASE;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.STORAGE_FULL;
import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static io.fencegate.protocol.ProblemCode.TOKEN_REQUIRED;
import static io.fencegate.protocol.ProblemCode.TOO_LARGE;
import static io.fencegate.protocol.ProblemCode.UNAUTHORIZED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.protocol.ProblemCode.UNKNOWN_ROUTE;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;

import io.fencegate.protocol.Headers;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.protocol.internal.Text;
import io.fencegate.web.Reply;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** S3's error codes. Each is thrown as the problem that the server counts and logs. */
enum S3Error {
    ACCESS_DENIED("AccessDenied", 403, ProblemCode.FORBIDDEN),
    AUTHORIZATION_HEADER_MALFORMED("AuthorizationHeaderMalformed", 400, ProblemCode.UNAUTHORIZED),
    AUTHORIZATION_QUERY_PARAMETERS_ERROR("AuthorizationQueryParametersError", 400, ProblemCode.UNAUTHORIZED),
    BAD_DIGEST("BadDigest", 400, ProblemCode.BAD_DIGEST),
    CONDITIONAL_REQUEST_CONFLICT("ConditionalRequestConflict", 409, ProblemCode.WRITE_CONFLICT),
    DAMAGED("Damaged", 400, ProblemCode.DAMAGED),
    ENTITY_TOO_LARGE("EntityTooLarge", 400, ProblemCode.TOO_LARGE),
    ENTITY_TOO_SMALL("EntityTooSmall", 400, ProblemCode.BAD_REQUEST),
    INCOMPLETE_BODY("IncompleteBody", 400, ProblemCode.BAD_REQUEST),
    INTERNAL_ERROR("InternalError", 500, ProblemCode.INTERNAL_ERROR),
    INVALID_ACCESS_KEY_ID("InvalidAccessKeyId", 403, ProblemCode.UNAUTHORIZED),
    INVALID_ARGUMENT("InvalidArgument", 400, ProblemCode.BAD_REQUEST),
    INVALID_DIGEST("InvalidDigest", 400, ProblemCode.BAD_DIGEST),
    INVALID_PART("InvalidPart", 400, ProblemCode.BAD_REQUEST),
    INVALID_PART_ORDER("InvalidPartOrder", 400, ProblemCode.BAD_REQUEST),
    INVALID_RANGE("InvalidRange", 416, ProblemCode.RANGE_NOT_SATISFIABLE),
    INVALID_REQUEST("InvalidRequest", 400, ProblemCode.BAD_REQUEST),
    INVALID_TAG("InvalidTag", 400, ProblemCode.BAD_REQUEST),
    KEY_TOO_LONG_ERROR("KeyTooLongError", 400, ProblemCode.BAD_PATH),
    MALFORMED_TRAILER_ERROR("MalformedTrailerError", 400, ProblemCode.BAD_REQUEST),
    MALFORMED_XML("MalformedXML", 400, ProblemCode.BAD_REQUEST),
    MAX_MESSAGE_LENGTH_EXCEEDED("MaxMessageLengthExceeded", 400, ProblemCode.TOO_LARGE),
    METADATA_TOO_LARGE("MetadataTooLarge", 400, ProblemCode.TOO_LARGE),
    MISSING_CONTENT_LENGTH("MissingContentLength", 411, ProblemCode.BAD_REQUEST),

    NO_SUCH_KEY("NoSuchKey", 404, ProblemCode.NOT_FOUND),
    NO_SUCH_UPLOAD("NoSuchUpload", 404, ProblemCode.NOT_FOUND),
    NOT_IMPLEMENTED("NotImplemented", 501, ProblemCode.UNKNOWN_ROUTE),

    OUTCOME_UNKNOWN("OutcomeUnknown", 504, ProblemCode.OUTCOME_UNKNOWN),
    PRECONDITION_FAILED("PreconditionFailed", 412, ProblemCode.PRECONDITION_FAILED),
    REQUEST_TIME_TOO_SKEWED("RequestTimeTooSkewed", 403, ProblemCode.UNAUTHORIZED),
    SERVICE_UNAVAILABLE("ServiceUnavailable", 503, ProblemCode.UNAVAILABLE),
    SIGNATURE_DOES_NOT_MATCH("SignatureDoesNotMatch", 403, ProblemCode.UNAUTHORIZED),
    SLOW_DOWN("SlowDown", 503, ProblemCode.LOCK_HELD),
    STORAGE_FULL("StorageFull", 400, ProblemCode.STORAGE_FULL),
    X_AMZ_CONTENT_SHA256_MISMATCH("XAmzContentSHA256Mismatch", 400, ProblemCode.BAD_DIGEST);

    private static final Pattern NOTHING_DONE =
            Pattern.compile("Nothing was (written|deleted|written or deleted|changed)\\.");

    /** The cause of a problem for which S3 has a code of its own. */
    private static final class Chosen extends RuntimeException {
        private final S3Error error;

        Chosen(S3Error error) {
            super(error.code, null, false, false);
            this.error = error;
        }
    }

    private final String code;
    private final int status;
    private final ProblemCode problem;

    S3Error(String code, int status, ProblemCode problem) {
        this.code = code;
        this.status = status;
        this.problem = problem;
    }

    String code() {
        return code;
    }

    /** The exception to throw, as {@link ProblemCode#because} makes it. */
    @SuppressWarnings("AnnotateFormatMethod") // as there
    ProblemException because(String detail, @Nullable Object... arguments) {
        return problem.because(detail, arguments).causedBy(new Chosen(this));
    }

    static S3Error of(ProblemException failure) {
        if (failure.getCause() instanceof Chosen chosen) {
            return chosen.error;
        }
        return switch (failure.code()) {
            // Never 412 for a lease that is over: the AWS command line takes that for success.
            case STALE_TOKEN, LEASE_ENDED, FORBIDDEN, NOT_COVERED, READ_ONLY_LEASE, STORE_REFUSED -> ACCESS_DENIED;
            case BAD_REQUEST -> failure.getCause() instanceof IOException ? INCOMPLETE_BODY : INVALID_REQUEST;
            case BAD_TOKEN, TOKEN_REQUIRED, EDIT_FAILED, PATH_CONFLICT -> INVALID_REQUEST;
            case BAD_PATH -> INVALID_ARGUMENT;
            case BAD_DIGEST -> BAD_DIGEST;
            case UNAUTHORIZED -> INVALID_ACCESS_KEY_ID;
            case NOT_FOUND -> NO_SUCH_KEY;
            case UNKNOWN_ROUTE, METHOD_NOT_ALLOWED -> NOT_IMPLEMENTED;
            // Never 409: Rust's object_store takes that for a file that exists.
            case LOCK_HELD -> SLOW_DOWN;
            case WRITE_CONFLICT -> CONDITIONAL_REQUEST_CONFLICT;
            case PRECONDITION_FAILED -> PRECONDITION_FAILED;
            case TOO_LARGE -> ENTITY_TOO_LARGE;
            case RANGE_NOT_SATISFIABLE -> INVALID_RANGE;
            case STORAGE_FULL -> STORAGE_FULL;
            case DAMAGED -> DAMAGED;
            case INTERNAL_ERROR -> INTERNAL_ERROR;
            case UNAVAILABLE -> SERVICE_UNAVAILABLE;
            case OUTCOME_UNKNOWN -> OUTCOME_UNKNOWN;
        };
    }

    /**
     * The headers are for answers to HEAD, which have no body.
     *
     * @param mayBeRepeat whether the client may have sent the same change before, and lost the answer
     */
    static Reply render(ProblemException failure, boolean mayBeRepeat) {
        S3Error error = of(failure);
        String id = Secrets.random();
        String message = Text.oneLine(failure.getMessage()).replaceAll("[\\x{FFFE}\\x{FFFF}]", "?");
        if (mayBeRepeat) {
            message = NOTHING_DONE
                    .matcher(message)
                    .replaceAll("This attempt changed nothing, but an earlier one whose answer was lost may have.");
        }
        return XmlWriter.error()
                .add("Code", error.code)
                .add("Message", message)
                .add("RequestId", id)
                .reply(error.status)
                .header("x-amz-request-id", id)
                .header("x-amz-error-code", error.code)
                .header(
                        "x-amz-error-message",
                        message.substring(0, Math.min(message.length(), Limits.HEADER_VALUE_CHARS))
                                .replaceAll("[^ -~]", "?"))
                .header(Headers.PROBLEM, failure.code().code());
    }
}

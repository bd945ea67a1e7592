package io.fencegate.s3;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * What a request says about its Signature V4, in its Authorization header or in a presigned URL.
 *
 * @param scope the day, the region, the service and a fixed word, joined by slashes
 * @param time as it is signed
 * @param validFor null unless the URL is presigned
 */
record Authorization(
        String accessKeyId,
        String scope,
        String time,
        List<String> signedHeaders,
        String signature,
        @Nullable Duration validFor) {
    static final String ALGORITHM = "AWS4-HMAC-SHA256";
    static final Set<String> PARAMETERS = Set.of(
            "X-Amz-Algorithm",
            "X-Amz-Credential",
            "X-Amz-Date",
            "X-Amz-Expires",
            "X-Amz-SignedHeaders",
            "X-Amz-Signature");

    private static final Pattern HEADER =
            Pattern.compile(ALGORITHM + " +Credential=([^, ]+) *, *SignedHeaders=([^, ]+) *, *Signature=([^, ]+)");
    private static final Pattern CREDENTIAL = Pattern.compile("([^/]+)/([0-9]{8}/[\\w.-]*/s3/aws4_request)");
    private static final Pattern IN_QUERY = Pattern.compile("(^|&)(X-Amz-Algorithm|X-Amz-Credential|AWSAccessKeyId)=");
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC)
            .withResolverStyle(ResolverStyle.STRICT);
    private static final Duration SKEW = Duration.ofMinutes(15);
    private static final Duration LONGEST_VALIDITY = Duration.ofDays(7);

    /** Whether the request tries any of AWS's signatures. */
    static boolean isPresent(Request request) {
        return String.valueOf(request.getHeaders().get("Authorization")).startsWith("AWS")
                || IN_QUERY.matcher(String.valueOf(request.getHttpURI().getQuery()))
                        .find();
    }

    /** What the request says, which proves nothing yet. Empty if it says nothing. */
    static String accessKeyIdIn(Message message) {
        Matcher header = HEADER.matcher(message.header("authorization").orElse(""));
        return (header.matches()
                        ? header.group(1)
                        : message.parameter("X-Amz-Credential").orElse(""))
                .replaceFirst("/.*", "");
    }

    /** Fails with S3's own error unless the request has a well-formed signature whose time has come and is not over. */
    static Authorization of(Message message, Instant now) {
        String header = message.header("authorization").orElse("");
        if (header.startsWith("AWS ") || message.query().containsKey("AWSAccessKeyId")) {
            throw S3Error.INVALID_REQUEST.because(
                    "Signature V2 is not supported. Please use %s: in boto3 that is Config(signature_version='s3v4'), and elsewhere the option for Signature V4.",
                    ALGORITHM);
        }
        boolean presigned = !Collections.disjoint(message.query().keySet(), PARAMETERS);
        if (presigned && !header.isEmpty()) {
            throw S3Error.INVALID_ARGUMENT.because(
                    "A request is signed in its URL or in its Authorization header, not in both.");
        }
        if (!presigned && header.isEmpty()) {
            throw S3Error.ACCESS_DENIED.because(
                    "Every S3 request must be signed. Get credentials from 'fencegate run --s3' or 'fencegate s3-credentials'.");
        }
        return presigned ? inQuery(message, now) : inHeader(header, message, now);
    }

    private static Authorization inHeader(String header, Message message, Instant now) {
        Matcher parts = HEADER.matcher(header);
        if (!parts.matches()) {
            throw S3Error.AUTHORIZATION_HEADER_MALFORMED.because(
                    "The Authorization header has the form '%s Credential=..., SignedHeaders=..., Signature=...'.",
                    ALGORITHM);
        }
        Authorization found = of(
                parts.group(1),
                message.header("x-amz-date").orElse(""),
                parts.group(2),
                parts.group(3),
                null,
                S3Error.AUTHORIZATION_HEADER_MALFORMED);
        if (Duration.between(found.signedAt(), now).abs().compareTo(SKEW) > 0) {
            throw S3Error.REQUEST_TIME_TOO_SKEWED.because(
                    "The request was signed at %s, and the server's time is %s.", found.signedAt(), now);
        }
        return found;
    }

    private static Authorization inQuery(Message message, Instant now) {
        S3Error malformed = S3Error.AUTHORIZATION_QUERY_PARAMETERS_ERROR;
        UnaryOperator<String> parameter =
                name -> message.parameter(name).orElseThrow(() -> malformed.because("A presigned URL needs %s.", name));
        String seconds = parameter.apply("X-Amz-Expires");
        if (!parameter.apply("X-Amz-Algorithm").equals(ALGORITHM)
                || !seconds.matches("-?[0-9]{1,9}")
                || Long.parseLong(seconds) > LONGEST_VALIDITY.toSeconds()) {
            throw malformed.because(
                    "A presigned URL uses %s, and expires within %d seconds.", ALGORITHM, LONGEST_VALIDITY.toSeconds());
        }
        Duration validFor = Duration.ofSeconds(Long.parseLong(seconds));
        Authorization found = of(
                parameter.apply("X-Amz-Credential"),
                parameter.apply("X-Amz-Date"),
                parameter.apply("X-Amz-SignedHeaders"),
                parameter.apply("X-Amz-Signature"),
                validFor,
                malformed);
        if (now.isBefore(found.signedAt().minus(SKEW))) {
            throw S3Error.ACCESS_DENIED.because("Request is not valid yet.");
        }
        if (!now.isBefore(found.signedAt().plus(validFor))) {
            throw S3Error.ACCESS_DENIED.because("Request has expired.");
        }
        return found;
    }

    private static Authorization of(
            String credential,
            String time,
            String signedHeaders,
            String signature,
            @Nullable Duration validFor,
            S3Error malformed) {
        Matcher parts = CREDENTIAL.matcher(credential);
        if (!parts.matches() || !time.startsWith(parts.group(2).substring(0, 8))) {
            throw malformed.because(
                    "The credential has the form ID/DAY/REGION/s3/aws4_request, with the day of the request's x-amz-date.");
        }
        return new Authorization(
                parts.group(1), parts.group(2), time, List.of(signedHeaders.split(";", -1)), signature, validFor);
    }

    private Instant signedAt() {
        try {
            return TIME.parse(time, Instant::from);
        } catch (DateTimeException e) {
            throw S3Error.ACCESS_DENIED.because("x-amz-date has the form 20270131T235959Z.");
        }
    }

    boolean isPresigned() {
        return validFor != null;
    }

    String region() {
        return scope.split("/", -1)[1];
    }
}

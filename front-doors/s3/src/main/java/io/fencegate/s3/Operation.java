package io.fencegate.s3;

import io.fencegate.web.Admission;
import io.fencegate.web.Route;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The S3 operations that are served, each with all the parameters and {@code x-amz-} headers that it understands. A request
 * with any other is refused, so that nothing which it asks for is ever ignored.
 */
enum Operation {
    LIST_BUCKETS("GET", Target.SERVICE, "", "max-buckets", ""),
    GET_BUCKET_LOCATION("GET", Target.BUCKET, "location", "", ""),
    LIST_MULTIPART_UPLOADS(
            "GET",
            Target.BUCKET,
            "uploads",
            "prefix delimiter key-marker upload-id-marker max-uploads encoding-type",
            ""),
    LIST_OBJECTS_V2(
            "GET",
            Target.BUCKET,
            "list-type",
            "prefix delimiter max-keys encoding-type continuation-token start-after " + Names.LIST_MORE,
            "optional-object-attributes"),
    LIST_OBJECTS(
            "GET",
            Target.BUCKET,
            "",
            "prefix delimiter max-keys encoding-type marker " + Names.LIST_MORE,
            "optional-object-attributes"),
    HEAD_BUCKET("HEAD", Target.BUCKET, "", "", ""),
    CREATE_BUCKET("PUT", Target.BUCKET, "", "", "acl|" + Names.CHECKSUM),
    DELETE_OBJECTS("POST", Target.BUCKET, "delete", "", Names.CHECKSUM),
    GET_OBJECT_TAGGING("GET", Target.OBJECT, "tagging", "", ""),
    PUT_OBJECT_TAGGING("PUT", Target.OBJECT, "tagging", "", Names.CHECKSUM),
    DELETE_OBJECT_TAGGING("DELETE", Target.OBJECT, "tagging", "", ""),
    GET_OBJECT_ATTRIBUTES("GET", Target.OBJECT, "attributes", "", "object-attributes|max-parts|part-number-marker"),
    LIST_PARTS("GET", Target.OBJECT, "uploadId", "max-parts part-number-marker", ""),
    GET_OBJECT("GET", Target.OBJECT, "", Names.READ, "checksum-mode|tagging-directive|te|" + Names.CHECKSUM),
    HEAD_OBJECT("HEAD", Target.OBJECT, "", Names.READ, "checksum-mode|tagging-directive"),
    UPLOAD_PART_COPY("PUT", Target.COPY, "uploadId", "partNumber", Names.SOURCE + "|copy-source-range"),
    UPLOAD_PART("PUT", Target.OBJECT, "uploadId", "partNumber", Names.CHECKSUM),
    COPY_OBJECT(
            "PUT",
            Target.COPY,
            "",
            "",
            Names.SOURCE + "|(metadata|tagging|object-annotation)-directive|checksum-algorithm|" + Names.ATTRIBUTES),
    PUT_OBJECT("PUT", Target.OBJECT, "", "", Names.CHECKSUM + "|" + Names.ATTRIBUTES),
    CREATE_MULTIPART_UPLOAD("POST", Target.OBJECT, "uploads", "", "checksum-(algorithm|type)|" + Names.ATTRIBUTES),
    COMPLETE_MULTIPART_UPLOAD("POST", Target.OBJECT, "uploadId", "", Names.CHECKSUM + "|checksum-type|mp-object-size"),
    ABORT_MULTIPART_UPLOAD("DELETE", Target.OBJECT, "uploadId", "", ""),
    DELETE_OBJECT("DELETE", Target.OBJECT, "", "", "if-match-(size|last-modified-time)");

    /** A copy is a request for an object that names a source. */
    private enum Target {
        SERVICE,
        BUCKET,
        OBJECT,
        COPY;

        static Target of(Message message) {
            if (message.key().isEmpty()) {
                return message.bucket().isEmpty() ? SERVICE : BUCKET;
            }
            return message.header("x-amz-copy-source").isPresent() ? COPY : OBJECT;
        }
    }

    private static final class Names {
        static final String ANYWHERE =
                "date|content-sha256|security-token|user-agent|api-version|request-payer|expected-bucket-owner";
        static final String CHECKSUM =
                "checksum-(crc32|crc32c|crc64nvme|sha1|sha256)|sdk-checksum-algorithm|trailer|decoded-content-length";
        static final String ATTRIBUTES =
                "meta-.*|acl|storage-class|tagging|website-redirect-location|server-side-encryption(-aws-kms-key-id|-context|-bucket-key-enabled)?";

        /** These only ask for more about each key, or allow more. Not all stores know them, so no client relies on them. */
        static final String LIST_MORE = "fetch-owner metadata allow-unordered";

        static final String SOURCE =
                "copy-source(-if-(match|none-match|modified-since|unmodified-since))?|source-expected-bucket-owner";
        static final String READ =
                "partNumber response-cache-control response-content-disposition response-content-encoding response-content-language response-content-type response-expires";
    }

    private final String method;
    private final Target target;
    private final String subresource;
    private final Pattern parameters;
    private final Pattern headers;

    Operation(String method, Target target, String subresource, String parameters, String headers) {
        this.method = method;
        this.target = target;
        this.subresource = subresource;
        this.parameters = Pattern.compile(
                ("x-id " + subresource + " " + parameters).strip().replaceAll(" +", "|"));
        this.headers = Pattern.compile(Message.AMZ + "(" + Names.ANYWHERE + "|" + headers + ")");
    }

    static Optional<Operation> of(Message message) {
        Target target = Target.of(message);
        return Stream.of(values())
                .filter(operation -> operation.method.equals(message.method())
                        && operation.target == target
                        && (operation.subresource.isEmpty() || message.query().containsKey(operation.subresource)))
                .findFirst();
    }

    void requireUnderstood(Message message) {
        boolean takesConditions = kind() == Route.Kind.ORDINARY
                || EnumSet.of(PUT_OBJECT, COPY_OBJECT, COMPLETE_MULTIPART_UPLOAD, DELETE_OBJECT)
                        .contains(this);
        if (message.isConditional() && !takesConditions) {
            throw S3Error.NOT_IMPLEMENTED.because("%s takes no condition. Nothing was changed.", title());
        }
        Stream.concat(
                        message.query().keySet().stream()
                                .filter(parameters.asMatchPredicate().negate())
                                .map(name -> "?" + name),
                        message.headers().keySet().stream()
                                .filter(name -> name.startsWith(Message.AMZ)
                                        && !headers.matcher(name).matches()))
                .findFirst()
                .ifPresent(name -> {
                    throw S3Error.NOT_IMPLEMENTED.because(
                            "Fencegate does not support %s in this request. Nothing was changed.", name);
                });
    }

    /** S3's own, such as {@code GetObject}. */
    String title() {
        return Stream.of(name().split("_", -1))
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    }

    Admission.Lane lane() {
        if (target == Target.COPY
                || EnumSet.of(COMPLETE_MULTIPART_UPLOAD, PUT_OBJECT_TAGGING, DELETE_OBJECT_TAGGING)
                        .contains(this)) {
            return Admission.Lane.COPY;
        }
        return this == DELETE_OBJECTS || this == LIST_MULTIPART_UPLOADS ? Admission.Lane.BATCH : Admission.Lane.FILES;
    }

    Route.Kind kind() {
        return method.equals("GET") || method.equals("HEAD") ? Route.Kind.ORDINARY : Route.Kind.CHANGES_FILES;
    }
}

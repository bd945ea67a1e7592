package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.storage.Attributes;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** A presigned request, sent once on a connection of its own. The SDK would sign by this machine's clock, and retry. */
record PresignedRequest(S3Clients clients, URI url, ObjectMetadata metadata) {
    Bucket.Outcome send(Bucket.Expiring change, Instant signedAt, Duration validFor) {
        SdkHttpRequest.Builder request = SdkHttpRequest.builder().uri(url);
        byte[] body = describe(change, request);
        SdkHttpRequest signed = AwsV4HttpSigner.create()
                .sign(sign -> sign.identity(clients.credentials())
                        .request(request.build())
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(
                                AwsV4HttpSigner.REGION_NAME, clients.region().id())
                        .putProperty(AwsV4HttpSigner.AUTH_LOCATION, AwsV4HttpSigner.AuthLocation.QUERY_STRING)
                        .putProperty(AwsV4HttpSigner.SIGNING_CLOCK, Clock.fixed(signedAt, ZoneOffset.UTC))
                        .putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, validFor)
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false)
                        .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false))
                .request();
        S3Clients.Answer answer = clients.sendOnce(signed, body);
        int status = answer.response().statusCode();
        // Each store refuses an expired signature in other words, and Ceph in none.
        if ((status == 400 || status == 403)
                && answer.response().firstMatchingHeader("Date").isPresent()
                && !SdkBucket.storeTime(answer.response()).isBefore(signedAt.plus(validFor))) {
            return Bucket.Outcome.NotDone.EXPIRED;
        }
        return switch (status) {
            case 200, 204 -> new Bucket.Outcome.Done(change instanceof Bucket.Expiring.Put ? etagIn(answer) : "");
            case 404, 409, 412 -> Bucket.Outcome.NotDone.CONDITION_FAILED;
            default -> throw S3Errors.of(status, element("Code", answer.body()), element("Message", answer.body()));
        };
    }

    private static String etagIn(S3Clients.Answer answer) {
        return answer.response()
                .firstMatchingHeader("ETag")
                .orElseThrow(() -> UNAVAILABLE.because("S3 answered a PUT without an ETag."));
    }

    /** Fills the request in, and gives its body. */
    private byte[] describe(Bucket.Expiring change, SdkHttpRequest.Builder request) {
        if (change instanceof Bucket.Expiring.Delete delete) {
            request.method(SdkHttpMethod.DELETE)
                    .putHeader("If-Match", clients.profile().condition(delete.etag()));
            return new byte[0];
        }
        byte[] body;
        if (change instanceof Bucket.Expiring.Put put) {
            headersOf(put).forEach((name, value) -> request.putHeader(name, NonAsciiHeaders.asAscii(name, value)));
            body = put.content().bytes();
        } else {
            request.putRawQueryParameter("tagging", "");
            body = document(((Bucket.Expiring.Tag) change).tags()).getBytes(UTF_8);
        }
        request.method(SdkHttpMethod.PUT)
                .putHeader("Content-MD5", Part.of(body).checksum())
                .putHeader("Content-Length", Integer.toString(body.length));
        return body;
    }

    private Map<String, String> headersOf(Bucket.Expiring.Put put) {
        Attributes attributes = put.replacement().attributes();
        Map<String, String> headers = new HashMap<>(put.replacement().protections());
        headers.putAll(PolicyHeaders.missing(clients.profile(), headers.keySet()));
        attributes.headers().forEach((header, value) -> headers.put(header.headerName(), value));
        metadata.of(attributes, put.stamp()).forEach((name, value) -> headers.put(ObjectMetadata.PREFIX + name, value));
        String condition = clients.profile().condition(put.condition());
        headers.put(condition == null ? "If-None-Match" : "If-Match", requireNonNullElse(condition, "*"));
        return headers;
    }

    private static String document(Map<String, String> tags) {
        UnaryOperator<String> escape =
                text -> text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
        return tags.entrySet().stream()
                .map(tag -> "<Tag><Key>" + escape.apply(tag.getKey()) + "</Key><Value>" + escape.apply(tag.getValue())
                        + "</Value></Tag>")
                .collect(Collectors.joining("", "<Tagging><TagSet>", "</TagSet></Tagging>"));
    }

    private static String element(String name, String xml) {
        Matcher text = Pattern.compile("<" + name + ">([^<]*)<").matcher(xml);
        return text.find() ? text.group(1) : "";
    }
}

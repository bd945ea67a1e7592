package io.fencegate.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** A presigned DELETE, sent once on a connection of its own. The SDK would sign by this machine's clock, and retry. */
final class ExpiringDelete {
    private static final int ERROR_BYTES = 8192;

    private ExpiringDelete() {}

    static Bucket.Deletion send(
            S3Clients clients, String bucket, String key, String etag, Instant signedAt, Duration validFor) {
        // The SDK makes no URL for a key that is all spaces.
        String longer = clients.once()
                .utilities()
                .getUrl(object -> object.bucket(bucket).key(key + "x"))
                .toString();
        URI url = URI.create(longer.substring(0, longer.length() - 1));
        SdkHttpRequest signed = AwsV4HttpSigner.create()
                .sign(sign -> sign.identity(clients.credentials())
                        .request(SdkHttpRequest.builder()
                                .method(SdkHttpMethod.DELETE)
                                .uri(url)
                                .putHeader("If-Match", etag)
                                .build())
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
        try {
            HttpExecuteResponse response = clients.unpooled()
                    .prepareRequest(HttpExecuteRequest.builder()
                            .request(signed.copy(request -> request.putHeader("Connection", "close")))
                            .build())
                    .call();
            String error = "";
            if (response.responseBody().isPresent()) {
                try (InputStream body = response.responseBody().get()) {
                    error = new String(body.readNBytes(ERROR_BYTES), UTF_8);
                }
            }
            return outcome(response.httpResponse().statusCode(), element("Code", error), element("Message", error));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Bucket.Deletion outcome(int status, String code, String message) {
        if (status == 403 && message.contains("Request has expired")) {
            return Bucket.Deletion.EXPIRED;
        }
        return switch (status) {
            case 200, 204 -> Bucket.Deletion.DONE;
            case 404, 409, 412 -> Bucket.Deletion.CONDITION_FAILED;
            default -> throw S3Errors.of(status, code, message);
        };
    }

    private static String element(String name, String xml) {
        Matcher text = Pattern.compile("<" + name + ">([^<]*)<").matcher(xml);
        return text.find() ? text.group(1) : "";
    }
}

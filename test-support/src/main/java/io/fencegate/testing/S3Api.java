package io.fencegate.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.checksums.spi.ChecksumAlgorithm;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignRequest;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;

/** Plain HTTP calls to the S3 endpoint. They are signed by the AWS SDK's signer, and never repeated. */
public record S3Api(Api api, String bucket, String prefix, String accessKeyId, String secretAccessKey) {
    /** A signed request, which a test may still spoil. */
    @SuppressWarnings("ArrayRecordComponent") // requests are never compared
    public record Signed(Api api, String method, String target, Map<String, String> headers, byte[] body) {
        public Signed withBody(UnaryOperator<String> change) {
            return new Signed(
                    api,
                    method,
                    target,
                    headers,
                    change.apply(new String(body, ISO_8859_1)).getBytes(ISO_8859_1));
        }

        public Signed withTarget(UnaryOperator<String> change) {
            return new Signed(api, method, change.apply(target), headers, body);
        }

        public Signed withHeader(String name, String value) {
            Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            all.putAll(headers);
            all.put(name, value);
            return new Signed(api, method, target, all, body);
        }

        private Signed to(Api other) {
            return new Signed(other, method, target, headers, body);
        }

        public HttpRequest.Builder request() {
            HttpRequest.Builder request = api.request(method, target, BodyPublishers.ofByteArray(body));
            headers.forEach((name, value) -> {
                if (!name.matches("(?i)host|content-length")) {
                    request.header(name, value);
                }
            });
            return request;
        }

        public CompletableFuture<Api.Answer> start() {
            return api.start(request());
        }

        public Api.Answer send() {
            return api.send(request());
        }
    }

    /** Asks the gateway for credentials. The headers may have a token and an API key. */
    public static S3Api of(Api gateway, String... headers) {
        Api.Answer answer = gateway.post("/v1/s3-credentials", "", headers);
        if (answer.status() != 200) {
            throw new IllegalStateException(answer.outcome());
        }
        JsonNode json = answer.json();
        return new S3Api(
                gateway,
                json.get("bucket").asText(),
                json.get("prefix").asText(),
                json.get("accessKeyId").asText(),
                json.get("secretAccessKey").asText());
    }

    /** The same credentials at another gateway. */
    public S3Api at(URI gateway) {
        return new S3Api(new Api(gateway), bucket, prefix, accessKeyId, secretAccessKey);
    }

    /** The target is a file's path or nothing, and then a query if there is one. Both are encoded already. */
    public Signed sign(
            String method,
            String target,
            byte[] body,
            Consumer<SignRequest.Builder<AwsCredentialsIdentity>> options,
            String... headers) {
        String key = target.isEmpty() || target.startsWith("?") ? target : "/" + prefix + target;
        SdkHttpRequest.Builder request = SdkHttpRequest.builder()
                .method(SdkHttpMethod.fromValue(method))
                .uri(URI.create(api.base() + "/" + bucket + key));
        for (int i = 0; i < headers.length; i += 2) {
            request.putHeader(headers[i], headers[i + 1]);
        }
        SignRequest.Builder<AwsCredentialsIdentity> signing = SignRequest.builder(
                        AwsCredentialsIdentity.create(accessKeyId, secretAccessKey))
                .request(request.build())
                .payload(ContentStreamProvider.fromByteArray(body))
                .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                .putProperty(AwsV4HttpSigner.REGION_NAME, "us-east-1")
                .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false);
        options.accept(signing);
        SignedRequest signed = AwsV4HttpSigner.create().sign(signing.build());
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        signed.request().forEachHeader((name, values) -> all.put(name, String.join(",", values)));
        byte[] sent = Scratch.unchecked(
                () -> signed.payload().orElseThrow().newStream().readAllBytes());
        return new Signed(
                api,
                method,
                signed.request()
                        .getUri()
                        .toString()
                        .substring(api.base().toString().length()),
                all,
                sent);
    }

    public Signed sign(String method, String target, String body, String... headers) {
        return sign(method, target, body.getBytes(UTF_8), options -> {}, headers);
    }

    /** A PUT in chunks, with this checksum in a trailer unless it is null. */
    public Signed inChunks(String path, byte[] body, boolean signedChunks, @Nullable ChecksumAlgorithm trailer) {
        return (signedChunks ? this : asIfOverTls())
                .sign(
                        "PUT",
                        path,
                        body,
                        options -> options.putProperty(AwsV4HttpSigner.CHUNK_ENCODING_ENABLED, true)
                                .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, signedChunks)
                                .putProperty(AwsV4HttpSigner.CHECKSUM_ALGORITHM, trailer),
                        "Content-Length",
                        Integer.toString(body.length))
                .to(api);
    }

    /** A presigned URL, which was made at that time and lasts for a minute. */
    public Signed presign(String method, String target, Instant signedAt) {
        return asIfOverTls()
                .sign(
                        method,
                        target,
                        new byte[0],
                        options -> options.putProperty(
                                        AwsV4HttpSigner.AUTH_LOCATION, AwsV4HttpSigner.AuthLocation.QUERY_STRING)
                                .putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, Duration.ofMinutes(1))
                                .putProperty(AwsV4HttpSigner.SIGNING_CLOCK, Clock.fixed(signedAt, ZoneOffset.UTC))
                                .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false))
                .to(api);
    }

    /** The signer leaves a body unsigned only over TLS. */
    private S3Api asIfOverTls() {
        return at(URI.create("https://" + api.base().getAuthority()));
    }

    public Api.Answer send(String method, String target, String body, String... headers) {
        return sign(method, target, body, headers).send();
    }

    public Api.Answer get(String target, String... headers) {
        return send("GET", target, "", headers);
    }

    public Api.Answer put(String path, String text, String... headers) {
        return send("PUT", path, text, headers);
    }

    public Signed copy(String source, String target, String... headers) {
        return sign(
                "PUT",
                target,
                "",
                Stream.concat(Stream.of("x-amz-copy-source", bucket + "/" + prefix + source), Stream.of(headers))
                        .toArray(String[]::new));
    }

    public Signed deleteAll(String... paths) {
        return sign(
                "POST",
                "?delete",
                Stream.of(paths)
                        .map(path -> "<Object><Key>" + prefix + path + "</Key></Object>")
                        .collect(Collectors.joining("", "<Delete>", "</Delete>")));
    }

    /** Begins an upload, and gives the target of its requests. */
    public String begin(String path, String... headers) {
        return path + "?uploadId="
                + send("POST", path + "?uploads", "", headers)
                        .expect(200)
                        .elements("UploadId")
                        .get(0);
    }

    /** Uploads a part, and gives the element that names it in a completion. */
    public String part(String upload, int number, String text) {
        String etag = put(upload + "&partNumber=" + number, text).expect(200).header("ETag");
        return "<Part><PartNumber>" + number + "</PartNumber><ETag>" + etag + "</ETag></Part>";
    }

    public Signed complete(String upload, String parts, String... headers) {
        return sign("POST", upload, "<CompleteMultipartUpload>" + parts + "</CompleteMultipartUpload>", headers);
    }
}

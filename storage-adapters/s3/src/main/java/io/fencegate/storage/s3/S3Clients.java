package io.fencegate.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** SDK clients for one bucket, in its own region, with the usual AWS credentials. */
final class S3Clients implements AutoCloseable {
    private static final int CONNECTIONS = 1024;
    private static final int ERROR_BYTES = 8192;

    private record Connection(Region region, S3Client retrying, S3Client once) {
        void close() {
            retrying.close();
            once.close();
        }
    }

    private final S3Location location;
    private final CredentialsChain credentials = new CredentialsChain();
    private final SdkHttpClient pooled;
    private final SdkHttpClient unpooled;

    /** Made by the first request that the store answers, because a replica may be down when the gateway starts. */
    private final AtomicReference<@Nullable Connection> connection = new AtomicReference<>();

    /** Set by the probe, before the store serves anyone. */
    private volatile StoreProfile profile = StoreProfile.UNKNOWN;

    /** An answer, with the start of its body. */
    record Answer(SdkHttpResponse response, String body) {}

    S3Clients(S3Location location, Duration timeout) {
        this.location = location;
        pooled = new DropAfterPreconditionFailed(http(timeout));
        // On MinIO a DELETE waits for the object's readers, and gives up only when its sender hangs up.
        unpooled = http(Collections.min(List.of(timeout, Settler.GRACE.minusSeconds(1))));
    }

    private static SdkHttpClient http(Duration timeout) {
        return Apache5HttpClient.builder()
                .maxConnections(CONNECTIONS)
                .connectionTimeout(timeout)
                .connectionAcquisitionTimeout(timeout)
                .socketTimeout(timeout)
                .expectContinueEnabled(false)
                .build();
    }

    private Connection connection() {
        Connection known = connection.get();
        if (known != null) {
            return known;
        }
        Connection made = connect();
        Connection quicker = connection.compareAndExchange(null, made);
        if (quicker == null) {
            return made;
        }
        made.close();
        return quicker;
    }

    private Connection connect() {
        Region configured = new AwsRegionProviderChain(
                        new SystemSettingsRegionProvider(), new AwsProfileRegionProvider(), () -> Region.US_EAST_1)
                .getRegion();
        Region region;
        try (S3Client s3 = client(configured, AwsRetryStrategy.standardRetryStrategy())) {
            region = headersOf(() -> s3.headBucket(head -> head.bucket(location.bucket())))
                    .firstMatchingHeader("x-amz-bucket-region")
                    .map(Region::of)
                    .orElse(configured);
        }
        return new Connection(
                region,
                client(region, AwsRetryStrategy.standardRetryStrategy()),
                client(region, AwsRetryStrategy.doNotRetry()));
    }

    /** The headers of the store's answer. A redirect or a refusal has those that matter here too. */
    static SdkHttpResponse headersOf(Supplier<SdkResponse> request) {
        try {
            return request.get().sdkHttpResponse();
        } catch (S3Exception e) {
            if (e.statusCode() >= 500 || e.isThrottlingException()) {
                throw e;
            }
            return e.awsErrorDetails().sdkHttpResponse();
        }
    }

    private S3Client client(Region region, RetryStrategy retries) {
        List<ExecutionInterceptor> interceptors =
                List.of(new PolicyHeaders(this::profile), new NonAsciiHeaders(this::profile), new RequireResult());
        return S3Client.builder()
                .region(region)
                .endpointOverride(location.endpoint())
                .credentialsProvider(credentials::resolve)
                // Older stores want Content-MD5 where a request needs a checksum.
                .addPlugin(LegacyMd5Plugin.create())
                .putAuthScheme(new SignedChecksum())
                .httpClient(pooled)
                // Other stores reject the SDK's newer checksums. What is uploaded carries one of our own choice.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(s3 ->
                        s3.pathStyleAccessEnabled(location.endpoint() != null).chunkedEncodingEnabled(false))
                .overrideConfiguration(
                        overrides -> overrides.retryStrategy(retries).executionInterceptors(interceptors))
                .build();
    }

    /** For requests that are safe to repeat. */
    S3Client retrying() {
        return connection().retrying();
    }

    /** For conditional requests, where a hidden repeat could fail against its own first attempt. */
    S3Client once() {
        return connection().once();
    }

    /** The object's URL. */
    URI url(String bucket, String key) {
        // The SDK makes no URL for a key that is all spaces.
        String longer = once().utilities()
                .getUrl(object -> object.bucket(bucket).key(key + "x"))
                .toString();
        return URI.create(longer.substring(0, longer.length() - 1));
    }

    /** Sends the request as it is, on a connection of its own. So it never meets a dead one, and is never repeated. */
    Answer sendOnce(SdkHttpRequest request, byte... content) {
        try {
            HttpExecuteResponse answer = unpooled.prepareRequest(HttpExecuteRequest.builder()
                            .request(request.copy(closing -> closing.putHeader("Connection", "close")))
                            .contentStreamProvider(ContentStreamProvider.fromByteArrayUnsafe(content))
                            .build())
                    .call();
            try (InputStream body = answer.responseBody().orElseGet(AbortableInputStream::createEmpty)) {
                return new Answer(answer.httpResponse(), new String(body.readNBytes(ERROR_BYTES), UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    AwsCredentials credentials() {
        return credentials.resolve();
    }

    Region region() {
        return connection().region();
    }

    StoreProfile profile() {
        return profile;
    }

    void adopt(StoreProfile probed) {
        profile = probed;
    }

    @Override
    public void close() {
        Optional.ofNullable(connection.get()).ifPresent(Connection::close);
        pooled.close();
        unpooled.close();
        credentials.close();
    }
}

package io.fencegate.storage.s3;

import io.fencegate.protocol.SetupException;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.S3Client;

/** SDK clients for one store, with the usual AWS credentials and region. */
final class S3Clients implements AutoCloseable {
    private static final int CONNECTIONS = 1024;

    private final DefaultCredentialsProvider credentials =
            DefaultCredentialsProvider.builder().build();
    private final Region region;
    private final SdkHttpClient pooled;
    private final SdkHttpClient unpooled;
    private final S3Client retrying;
    private final S3Client once;

    S3Clients(@Nullable URI endpoint, Duration timeout) {
        region = region(endpoint);
        pooled = new DropAfterPreconditionFailed(http(timeout));
        unpooled = http(timeout);
        retrying = client(endpoint, AwsRetryStrategy.standardRetryStrategy());
        once = client(endpoint, AwsRetryStrategy.doNotRetry());
    }

    private static Region region(@Nullable URI endpoint) {
        try {
            return endpoint == null
                    ? new DefaultAwsRegionProviderChain().getRegion()
                    : new AwsRegionProviderChain(
                                    new SystemSettingsRegionProvider(),
                                    new AwsProfileRegionProvider(),
                                    () -> Region.US_EAST_1)
                            .getRegion();
        } catch (SdkClientException noRegion) {
            throw new SetupException(
                    "No AWS region is configured. Set AWS_REGION, or give --s3-endpoint for another store.");
        }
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

    private S3Client client(@Nullable URI endpoint, RetryStrategy retries) {
        return S3Client.builder()
                .region(region)
                .endpointOverride(endpoint)
                .credentialsProvider(credentials)
                .httpClient(pooled)
                // Other stores reject the SDK's newer checksums. Content-MD5 protects what is uploaded.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(
                        s3 -> s3.pathStyleAccessEnabled(endpoint != null).chunkedEncodingEnabled(false))
                .overrideConfiguration(overrides -> overrides.retryStrategy(retries))
                .build();
    }

    /** For requests that are safe to repeat. */
    S3Client retrying() {
        return retrying;
    }

    /** For conditional requests, where a hidden repeat could fail against its own first attempt. */
    S3Client once() {
        return once;
    }

    /** For requests that close their connection, and so never meet a dead one. It repeats nothing. */
    SdkHttpClient unpooled() {
        return unpooled;
    }

    AwsCredentialsProvider credentials() {
        return credentials;
    }

    Region region() {
        return region;
    }

    @Override
    public void close() {
        retrying.close();
        once.close();
        pooled.close();
        unpooled.close();
        credentials.close();
    }
}

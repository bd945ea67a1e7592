package io.fencegate.client;

import io.fencegate.protocol.S3Credentials;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3BaseClientBuilder;

/**
 * Points the AWS SDK for Java at Fencegate. Only this class needs {@code software.amazon.awssdk:s3} on the class path.
 *
 * <pre>{@code
 * try (S3Client s3 = AwsSdk.configure(S3Client.builder(), lease.s3Credentials()).build()) {
 *     compact(s3);
 * }
 * }</pre>
 */
public final class AwsSdk {
    private AwsSdk() {}

    /** Sets the endpoint, the region, the credentials and path style on the builder of a client, and gives the builder. */
    public static <B extends S3BaseClientBuilder<B, ?>> B configure(B builder, S3Credentials credentials) {
        return builder.endpointOverride(credentials.endpoint())
                .region(Region.of(credentials.region()))
                .credentialsProvider(StaticCredentialsProvider.create(
                        AwsBasicCredentials.create(credentials.accessKeyId(), credentials.secretAccessKey())))
                .forcePathStyle(true);
    }
}

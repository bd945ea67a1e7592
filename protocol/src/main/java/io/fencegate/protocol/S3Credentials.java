package io.fencegate.protocol;

import java.net.URI;
import java.util.Map;

/**
 * Credentials for Fencegate's S3 endpoint, which takes requests in path style. Those of a lease make each request a fenced
 * one, and end with the lease. With those of a key, each change takes its file's lease for itself.
 *
 * @param prefix what the keys of the files start with: empty, or the storage prefix with its final slash
 */
public record S3Credentials(
        URI endpoint, String region, String bucket, String prefix, String accessKeyId, String secretAccessKey) {
    /** The one region of the endpoint. It accepts signatures for any. */
    public static final String REGION = "us-east-1";

    /** The same credentials, for another address of the same gateways. */
    public S3Credentials withEndpoint(URI url) {
        return new S3Credentials(url, region, bucket, prefix, accessKeyId, secretAccessKey);
    }

    /**
     * Settings for Hadoop's S3A, for this bucket only. They turn Hadoop's cache of S3A file systems off, because a cached one
     * would keep the credentials of an earlier lease.
     */
    public Map<String, String> hadoopConfiguration() {
        String own = "fs.s3a.bucket." + bucket + ".";
        return Map.of(
                own + "endpoint",
                endpoint.toString(),
                own + "endpoint.region",
                region,
                own + "path.style.access",
                "true",
                own + "aws.credentials.provider",
                "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                own + "access.key",
                accessKeyId,
                own + "secret.key",
                secretAccessKey,
                "fs.s3a.impl.disable.cache",
                "true");
    }

    /** Leaves the secret out. */
    @Override
    public String toString() {
        return accessKeyId + " for s3://" + bucket + "/" + prefix + " at " + endpoint;
    }
}

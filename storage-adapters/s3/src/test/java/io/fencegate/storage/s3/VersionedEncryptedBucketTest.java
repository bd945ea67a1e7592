package io.fencegate.storage.s3;

import io.fencegate.storage.FileStore;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import org.junit.jupiter.api.Tag;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;

/** Everything again, on a bucket that keeps versions and encrypts every object, Fencegate's own too. */
@Tag("slow")
class VersionedEncryptedBucketTest extends S3StoreTest {
    @Override
    protected FileStore open(DirectStore root) {
        Minio.client()
                .putBucketVersioning(put -> put.bucket(bucket())
                        .versioningConfiguration(versioning -> versioning.status(BucketVersioningStatus.ENABLED)));
        Minio.client()
                .putBucketEncryption(put -> put.bucket(bucket())
                        .serverSideEncryptionConfiguration(encryption ->
                                encryption.rules(rule -> rule.applyServerSideEncryptionByDefault(
                                        standard -> standard.sseAlgorithm(ServerSideEncryption.AWS_KMS)
                                                .kmsMasterKeyID(Minio.KMS_KEY)))));
        return super.open(root);
    }
}

package io.fencegate.it.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.client.AwsSdk;
import io.fencegate.client.Lease;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import io.fencegate.testing.S3Api;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;

/** Where parts wait, how they are protected, and that they do not stay. */
@Tag("slow")
class UploadAreaTest {
    private static String bucketOf(DirectStore store) {
        return URI.create(store.location()).getHost();
    }

    private static List<String> versionsOfParts(DirectStore store) {
        var listing = Minio.client()
                .listObjectVersions(list -> list.bucket(bucketOf(store)).prefix("data/_fencegate/uploads/"));
        return Stream.concat(
                        listing.versions().stream().map(version -> version.key()),
                        listing.deleteMarkers().stream().map(marker -> marker.key()))
                .toList();
    }

    @Test
    void onS3PartsAndTheNewVersionAreEncryptedAsTheOldOneAndNoVersionOfAPartStays() {
        try (S3Rig rig = new S3Rig(DirectStore.Kind.S3)) {
            String bucket = bucketOf(rig.store);
            S3Client minio = Minio.client();
            minio.putBucketVersioning(
                    put -> put.bucket(bucket).versioningConfiguration(versioning -> versioning.status("Enabled")));
            minio.putObject(
                    put -> put.bucket(bucket)
                            .key("data/f")
                            .serverSideEncryption("aws:kms")
                            .ssekmsKeyId(Minio.KMS_KEY)
                            .tagging("a=b")
                            .storageClass("REDUCED_REDUNDANCY"),
                    RequestBody.fromString("secret"));
            Function<String, String> encryption = key ->
                    minio.headObject(head -> head.bucket(bucket).key(key)).serverSideEncryptionAsString();
            S3Api s3 = rig.asKey(rig.admin);
            assertThat(s3.get("?list-type=2&prefix=data/").elements("ETag"))
                    .containsExactly(s3.get("f").header("ETag").replace("\"", "&quot;"));
            String upload = s3.begin("f");
            String part = s3.part(upload, 1, "new secret");
            assertThat(versionsOfParts(rig.store))
                    .hasSize(2)
                    .extracting(encryption)
                    .containsOnly("aws:kms");

            List<String> etag = s3.complete(upload, part).send().expect(200).elements("ETag");

            assertThat(rig.store.text("f")).contains("new secret");
            assertThat(versionsOfParts(rig.store)).isEmpty();
            assertThat(s3.get("?list-type=2&prefix=data/").elements("ETag"))
                    .isEqualTo(etag)
                    .containsExactly(s3.get("f").header("ETag").replace("\"", "&quot;"));
            assertThat(minio.headObject(head -> head.bucket(bucket).key("data/f"))
                            .storageClassAsString())
                    .isEqualTo("REDUCED_REDUNDANCY");
            s3.put("f", "plain PUT", "x-amz-storage-class", "STANDARD", "x-amz-acl", "private")
                    .expect(200);
            assertThat(minio.headObject(head -> head.bucket(bucket).key("data/f"))
                            .storageClassAsString())
                    .isNull();
            assertThat(encryption.apply("data/f")).isEqualTo("aws:kms");
            assertThat(s3.get("f?tagging").text()).contains("<Tag><Key>a</Key><Value>b</Value></Tag>");
        }
    }

    @Test
    void inAFolderAndOnHdfsOnlyTheGatewayCanEnterIt() throws IOException {
        try (S3Rig local = new S3Rig(DirectStore.Kind.LOCAL);
                S3Rig onHdfs = new S3Rig(DirectStore.Kind.HDFS)) {
            local.asKey(local.admin).begin("f");
            onHdfs.asKey(onHdfs.admin).begin("f");
            var hdfs = (DirectStore.InHdfs) onHdfs.store;

            assertThat(PosixFilePermissions.toString(
                            Files.getPosixFilePermissions(Path.of(local.store.location(), "_fencegate/uploads"))))
                    .isEqualTo("rwx------");
            assertThat(hdfs.fileSystem().listStatus(hdfs.path("_fencegate/uploads")))
                    .extracting(folder -> folder.getPermission().toString())
                    .containsExactly("rwx------");
        }
    }

    @ParameterizedTest
    @EnumSource(DirectStore.Kind.class)
    void anAbandonedUploadIsCleared(DirectStore.Kind kind) {
        DirectStore store = kind.fresh();
        String manifest;
        try (S3Rig rig = new S3Rig(store, UnaryOperator.identity())) {
            S3Api s3 = rig.asKey(rig.admin);
            String upload = s3.begin("abandoned");
            s3.part(upload, 1, "x");
            manifest = "_fencegate/uploads/%.32s.%s/upload.json"
                    .formatted(Secrets.sha256Hex(s3.accessKeyId()), upload.split("=", 2)[1]);
        }
        assertThat(store.text(manifest)).isPresent();

        try (S3Rig later = new S3Rig(store, settings -> settings.keepUploads(Duration.ofSeconds(1)))) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> later.store.text(manifest).isEmpty());
        }
    }

    @Test
    void anUploadThatGoesOnIsKept() {
        try (S3Rig rig =
                new S3Rig(DirectStore.Kind.LOCAL.fresh(), settings -> settings.keepUploads(Duration.ofSeconds(5)))) {
            S3Api s3 = rig.asKey(rig.admin);
            String busy = s3.begin("busy");
            String first = s3.part(busy, 1, "kept");
            String younger = s3.begin("abandoned");

            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !s3.part(busy, 2, "more").isEmpty()
                            && s3.get(younger).status() == 404);

            s3.complete(busy, first).send().expect(200);
            assertThat(rig.store.text("busy")).contains("kept");
        }
    }

    @Test
    void uploadsAreListedByKeyPageAfterPage() {
        try (S3Rig rig = new S3Rig(DirectStore.Kind.LOCAL);
                S3Client sdk = AwsSdk.configure(S3Client.builder(), rig.fencegate.s3Credentials())
                        .build()) {
            Stream.of("b", "d/2", "a", "b", "d/1", "e").forEach(rig.asKey(rig.admin)::begin);

            var flat = sdk.listMultipartUploadsPaginator(
                    list -> list.bucket("fencegate").maxUploads(2));
            var grouped = sdk.listMultipartUploadsPaginator(
                    list -> list.bucket("fencegate").delimiter("/").maxUploads(1));

            assertThat(flat.uploads())
                    .extracting(upload -> upload.key())
                    .containsExactly("a", "b", "b", "d/1", "d/2", "e");
            assertThat(grouped.uploads()).extracting(upload -> upload.key()).containsExactly("a", "b", "b", "e");
            assertThat(grouped.commonPrefixes())
                    .extracting(group -> group.prefix())
                    .containsExactly("d/");
        }
    }

    /** The client timeout is 1.2 s, so the answer starts after half of that. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLongCompletionKeepsItsClientWaitingAndEndsInItsResultOrItsError(boolean succeeds)
            throws IOException, InterruptedException {
        try (S3Rig rig = new S3Rig(
                DirectStore.Kind.LOCAL.fresh(), settings -> settings.clientTimeout(Duration.ofMillis(1200)))) {
            S3Api s3 = rig.asKey(rig.admin);
            String upload = s3.begin("f");
            S3Api.Signed complete = s3.complete(upload, s3.part(upload, 1, "joined"), "If-None-Match", "*");
            Lease holder = rig.lock("f");
            HttpResponse<InputStream> answer = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .build()
                    .send(complete.request().build(), HttpResponse.BodyHandlers.ofInputStream());
            String start = new String(answer.body().readNBytes(40), UTF_8);
            if (!succeeds) {
                holder.write("f", "holder's".getBytes(UTF_8));
            }
            holder.release();

            assertThat(answer.statusCode() + " " + start).matches("200 <\\?xml[^>]*>\n +");
            assertThat(new String(answer.body().readAllBytes(), UTF_8).strip())
                    .matches(
                            succeeds
                                    ? "<CompleteMultipartUploadResult.*</CompleteMultipartUploadResult>"
                                    : "<Error><Code>PreconditionFailed<.*</Error>");
            assertThat(rig.store.text("f")).contains(succeeds ? "joined" : "holder's");
        }
    }

    @Test
    void partsThatADefaultRetentionLocksAreLeftToTheLifecycleRule() {
        String bucket = Scratch.unique("locked");
        Minio.client().createBucket(create -> create.bucket(bucket).objectLockEnabledForBucket(true));
        Minio.client()
                .putObjectLockConfiguration(put -> put.bucket(bucket)
                        .objectLockConfiguration(lock -> lock.objectLockEnabled("Enabled")
                                .rule(rule -> rule.defaultRetention(
                                        standard -> standard.mode("COMPLIANCE").days(1)))));
        try (S3Rig rig = new S3Rig(
                DirectStore.at("s3://" + bucket + "/data", Minio.endpoint().toString()), UnaryOperator.identity())) {
            S3Api s3 = rig.asKey(rig.admin);
            String upload = s3.begin("f");

            s3.complete(upload, s3.part(upload, 1, "joined")).send().expect(200);

            assertThat(rig.store.text("f")).contains("joined");
            assertThat(Minio.client()
                            .listObjectsV2(list -> list.bucket(bucket).prefix("data/_fencegate/uploads/"))
                            .contents())
                    .isEmpty();
        }
    }
}

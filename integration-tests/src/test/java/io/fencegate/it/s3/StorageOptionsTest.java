package io.fencegate.it.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.client.Lease;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import io.fencegate.testing.S3Api;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Tags, encryption and a storage class are honoured where the store can keep them, and refused elsewhere. */
@Tag("slow")
class StorageOptionsTest {
    private static final String SSE = "x-amz-server-side-encryption";
    private static final String TAGS =
            "<Tagging><TagSet><Tag><Key>a b</Key><Value>x+1</Value></Tag></TagSet></Tagging>";

    private static HeadObjectResponse stored(S3Rig rig, String path) {
        return rig.store.s3().headObject(head -> head.bucket(rig.store.bucket()).key("data/" + path));
    }

    private static Map<String, String> storedTags(S3Rig rig, String path) {
        return rig
                .store
                .s3()
                .getObjectTagging(get -> get.bucket(rig.store.bucket()).key("data/" + path))
                .tagSet()
                .stream()
                .collect(Collectors.toMap(tag -> tag.key(), tag -> tag.value()));
    }

    @Test
    void aPutACopyAnUploadAndAMarkerGetWhatTheyAskFor() {
        String[] asked = {
            SSE,
            "aws:kms",
            "x-amz-tagging",
            "team=h+r",
            "x-amz-storage-class",
            "REDUCED_REDUNDANCY",
            "Expires",
            "Fri, 01 Jan 2100 00:00:00 GMT"
        };
        try (S3Rig rig = new S3Rig(DirectStore.Kind.S3)) {
            S3Api s3 = rig.asKey(rig.admin);
            rig.store.write("plain", "x");
            assertThat(s3.put("put", "x", asked).expect(200).header(SSE)).isEqualTo("aws:kms");
            s3.put("marker/", "", asked).expect(200);
            s3.copy(
                            "plain",
                            "copy",
                            Stream.concat(
                                            Stream.of(asked),
                                            Stream.of(
                                                    "x-amz-tagging-directive",
                                                    "REPLACE",
                                                    "x-amz-metadata-directive",
                                                    "REPLACE"))
                                    .toArray(String[]::new))
                    .send()
                    .expect(200);
            String upload = s3.begin("upload", asked);
            String part = s3.part(upload, 1, "x");
            List<S3Object> waiting = rig.store
                    .s3()
                    .listObjectsV2(list -> list.bucket(s3.bucket()).prefix("data/_fencegate/uploads/"))
                    .contents();
            assertThat(waiting)
                    .hasSize(2)
                    .allSatisfy(item -> assertThat(
                                    stored(rig, item.key().substring(5)).serverSideEncryptionAsString())
                            .isEqualTo("aws:kms"));
            s3.complete(upload, part).send().expect(200);

            for (String path : List.of("put", "marker/", "copy", "upload")) {
                HeadObjectResponse object = stored(rig, path);
                assertThat(List.of(
                                object.serverSideEncryptionAsString(),
                                object.storageClassAsString(),
                                object.expiresString()))
                        .as(path)
                        .containsExactly(asked[1], asked[5], asked[7]);
                assertThat(storedTags(rig, path)).as(path).isEqualTo(Map.of("team", "h r"));
                Api.Answer head = s3.send("HEAD", path, "");
                assertThat(List.of(head.header(SSE), head.header("x-amz-storage-class"), head.header("Expires")))
                        .containsExactly(asked[1], asked[5], asked[7]);
            }
            assertThat(s3.get("?prefix=data/put").elements("StorageClass")).containsExactly("REDUCED_REDUNDANCY");
        }
    }

    @Test
    void noRequestWeakensEncryption() {
        try (S3Rig rig = new S3Rig(DirectStore.Kind.S3)) {
            S3Api s3 = rig.asKey(rig.admin);
            s3.put("secret", "x", SSE, "aws:kms").expect(200);
            s3.put("secret", "y", SSE, "AES256").expect(200);
            s3.copy("secret", "copy", SSE, "AES256").send().expect(200);
            s3.put("weaker", "x", SSE, "AES256").expect(200);
            assertThat(stored(rig, "weaker").serverSideEncryptionAsString()).isEqualTo("AES256");
            rig.store
                    .s3()
                    .putBucketEncryption(put -> put.bucket(s3.bucket())
                            .serverSideEncryptionConfiguration(all ->
                                    all.rules(rule -> rule.applyServerSideEncryptionByDefault(standard ->
                                            standard.sseAlgorithm("aws:kms").kmsMasterKeyID(Minio.KMS_KEY)))));
            s3.put("new", "x", SSE, "AES256").expect(200);

            assertThat(Stream.of("secret", "copy", "new")
                            .map(path -> stored(rig, path).serverSideEncryptionAsString()))
                    .containsOnly("aws:kms");
        }
    }

    @Test
    void tagsAreChangedUnderTheLeaseWithoutANewVersion() {
        try (S3Rig rig = new S3Rig(DirectStore.Kind.S3)) {
            Lease lease = rig.lock("t/");
            S3Api s3 = rig.asLease(lease);
            s3.put("t/f", "x").expect(200);
            s3.put("t/g", "x", "x-amz-tagging", "old=1").expect(200);
            String version = lease.stat("t/f").orElseThrow().etag();

            s3.send("PUT", "t/f?tagging", TAGS).expect(200);
            s3.copy("t/f", "t/g").send().expect(200);
            assertThat(lease.stat("t/f").orElseThrow().etag()).isEqualTo(version);
            assertThat(storedTags(rig, "t/g")).isEqualTo(Map.of("a b", "x+1"));
            s3.send("DELETE", "t/g?tagging", "").expect(204);
            assertThat(storedTags(rig, "t/g")).isEmpty();
            assertThat(s3.send("PUT", "t/none?tagging", TAGS).outcome()).isEqualTo("404 NoSuchKey");
            rig.revoke(lease);
            assertThat(s3.send("DELETE", "t/f?tagging", "").outcome()).isEqualTo("403 AccessDenied");
            assertThat(storedTags(rig, "t/f")).isEqualTo(Map.of("a b", "x+1"));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "HDFS", "CEPH"})
    void whatTheStoreCannotKeepIsRefused(DirectStore.Kind kind) {
        try (S3Rig rig = new S3Rig(kind)) {
            S3Api s3 = rig.asKey(rig.admin);
            s3.put(
                            "f",
                            "old",
                            "x-amz-storage-class",
                            "STANDARD",
                            "x-amz-tagging",
                            "",
                            "x-amz-expected-bucket-owner",
                            "test")
                    .expect(200);
            s3.copy("f", "g", "x-amz-tagging-directive", "REPLACE", "x-amz-metadata-directive", "REPLACE")
                    .send()
                    .expect(200);
            s3.send("DELETE", "f?tagging", "").expect(204);

            for (String[] asked : List.of(new String[] {"x-amz-tagging", "a=1"}, new String[] {SSE, "aws:kms"})) {
                assertThat(s3.put("f", "new", asked).outcome()).isEqualTo("403 AccessDenied");
                assertThat(s3.send("POST", "f?uploads", "", asked).outcome()).isEqualTo("403 AccessDenied");
            }
            assertThat(s3.send("PUT", "f?tagging", TAGS).outcome()).isEqualTo("403 AccessDenied");
            assertThat(s3.put("f", "new", "x-amz-storage-class", "GLACIER").outcome())
                    .isEqualTo("403 AccessDenied");
            assertThat(s3.get("f").text()).isEqualTo("old");
            s3.put("f", "new").expect(200);
        }
    }
}

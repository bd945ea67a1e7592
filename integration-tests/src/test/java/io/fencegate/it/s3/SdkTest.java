package io.fencegate.it.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.client.AwsSdk;
import io.fencegate.client.Lease;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.server.FencegateServer;
import io.fencegate.storage.Digests;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Scratch;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsResponse;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

/** The AWS SDK for Java, with its default settings, under a lease. */
@ParameterizedClass
@EnumSource(DirectStore.Kind.class)
@Tag("slow")
class SdkTest {
    private static S3Rig rig;

    @Parameter
    DirectStore.Kind kind;

    private final String folder = Scratch.unique("t") + "/";

    @AutoClose
    private final Lease lease = rig.lock(folder);

    private final S3Credentials credentials = lease.s3Credentials();
    private final String bucket = credentials.bucket();
    private final String root = credentials.prefix() + folder;

    @AutoClose
    private final S3Client s3 =
            AwsSdk.configure(S3Client.builder(), credentials).build();

    @BeforeParameterizedClassInvocation
    static void start(DirectStore.Kind kind) {
        rig = new S3Rig(kind);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        rig.close();
    }

    private String put(String name, String text, Consumer<PutObjectRequest.Builder> options) {
        return s3.putObject(put -> options.accept(put.bucket(bucket).key(root + name)), RequestBody.fromString(text))
                .eTag();
    }

    private HeadObjectResponse head(String name) {
        return s3.headObject(head -> head.bucket(bucket).key(root + name));
    }

    private static void assertFails(String code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        S3Exception.class,
                        e -> assertThat(e.awsErrorDetails().errorCode()).isEqualTo(code));
    }

    @Test
    void bytesArriveAsPlainFilesAndOneEtagNamesThemInListingsAndReads() {
        rig.store.write(folder + "found", "by another tool");
        for (int size : List.of(0, 1, 65_536, 65_537, 9 << 20)) {
            String name = "a b+c%d&é😀~*=" + size;
            byte[] bytes = S3Rig.random(size);
            String etag = s3.putObject(put -> put.bucket(bucket).key(root + name), RequestBody.fromBytes(bytes))
                    .eTag();

            assertThat(rig.store.read(folder + name).orElseThrow()).isEqualTo(bytes);
            assertThat(etag)
                    .isEqualTo('"' + HexFormat.of().formatHex(Digests.newMd5().digest(bytes)) + '"');
        }
        assertThat(s3.listObjectsV2(list -> list.bucket(bucket).prefix(root)).contents())
                .hasSize(6)
                .allSatisfy(listed -> {
                    var got = s3.getObjectAsBytes(
                            get -> get.bucket(bucket).key(listed.key()).ifMatch(listed.eTag()));
                    assertThat(got.response().eTag())
                            .isEqualTo(listed.eTag())
                            .isEqualTo(s3.headObject(head -> head.bucket(bucket).key(listed.key()))
                                    .eTag())
                            .matches("\"[0-9a-f]{32}(-[12])?\"");
                    assertThat(got.asByteArray())
                            .hasSize(listed.size().intValue())
                            .isEqualTo(rig.store
                                    .read(listed.key()
                                            .substring(credentials.prefix().length()))
                                    .orElseThrow());
                });
    }

    @Test
    void readsAndWritesHonourRangesAndConditions() {
        String first = put("f", "0123456789", put -> put.ifNoneMatch("*"));
        assertFails("PreconditionFailed", () -> put("f", "lost", put -> put.ifNoneMatch("*")));
        String second = put("f", "abcdefghij", put -> put.ifMatch(first));
        assertFails("PreconditionFailed", () -> put("f", "lost", put -> put.ifMatch(first)));
        assertFails("NoSuchKey", () -> put("absent", "lost", put -> put.ifMatch(first)));
        assertFails(
                "PreconditionFailed",
                () -> s3.deleteObject(
                        delete -> delete.bucket(bucket).key(root + "f").ifMatch(first)));
        assertFails(
                "PreconditionFailed",
                () -> s3.getObject(get -> get.bucket(bucket).key(root + "f").ifMatch(first)));
        assertFails(
                "InvalidRange",
                () -> s3.getObject(get -> get.bucket(bucket).key(root + "f").range("bytes=10-")));

        var part = s3.getObjectAsBytes(
                get -> get.bucket(bucket).key(root + "f").range("bytes=2-4").ifMatch(second));
        assertThat(part.asUtf8String() + " " + part.response().contentRange()).isEqualTo("cde bytes 2-4/10");
        assertThat(rig.asLease(lease).get(folder + "f", "If-None-Match", second).status())
                .isEqualTo(304);
        s3.deleteObject(delete -> delete.bucket(bucket).key(root + "f").ifMatch(second));
        assertThat(List.of(rig.store.text(folder + "f"), rig.store.text(folder + "absent")))
                .containsOnly(Optional.empty());
    }

    @Test
    void aPutReplacesTheMetadataAndACopyKeepsOrReplacesIt() {
        put(
                "f",
                "1",
                put -> put.metadata(Map.of("old", "x"))
                        .cacheControl("max-age=1")
                        .contentEncoding("gzip"));
        assertThat(head("f").contentEncoding()).isEqualTo("gzip");
        String etag = put(
                "f",
                "2",
                put -> put.metadata(Map.of("mtime", "1.5", "empty", "")).contentType("text/csv"));
        assertThat(Arrays.asList(
                        head("f").metadata(),
                        head("f").contentType(),
                        head("f").cacheControl(),
                        head("f").contentEncoding()))
                .containsExactly(Map.of("mtime", "1.5", "empty", ""), "text/csv", null, null);
        CopyObjectRequest copy = CopyObjectRequest.builder()
                .sourceBucket(bucket)
                .sourceKey(root + "f")
                .destinationBucket(bucket)
                .destinationKey(root + "g")
                .build();

        assertFails(
                "PreconditionFailed", () -> s3.copyObject(copy.copy(other -> other.copySourceIfMatch("\"other\""))));
        assertThat(s3.copyObject(copy.copy(same -> same.copySourceIfMatch(etag)))
                        .copyObjectResult()
                        .eTag())
                .isEqualTo(head("g").eTag());
        assertThat(head("g").metadata()).isEqualTo(head("f").metadata());
        s3.copyObject(copy.copy(self ->
                self.destinationKey(root + "f").metadataDirective("REPLACE").metadata(Map.of("mtime", "2"))));

        assertThat(head("f").metadata()).isEqualTo(Map.of("mtime", "2"));
        assertThat(List.of(rig.store.text(folder + "f"), rig.store.text(folder + "g")))
                .containsOnly(Optional.of("2"));
    }

    @Test
    void bothKindsOfListingGiveTheTrueKeysForAnyPrefixDelimiterAndPageSize() {
        List<String> keys = Stream.of("a b", "a+b/c", "a-b", "a-\uDBFF\uDFFFx", "a/b-1", "a/b-2", "a/c/d", "b&<", "é/x")
                .peek(name -> rig.store.write(folder + name, "x"))
                .map(name -> root + name)
                .toList();
        for (String prefix : List.of(root, root + "a", root + "a/")) {
            for (String delimiter : List.of("", "/", "-")) {
                List<String> expected = keys.stream()
                        .filter(key -> key.startsWith(prefix))
                        .map(key -> delimiter.isEmpty() || key.indexOf(delimiter, prefix.length()) < 0
                                ? key
                                : key.substring(0, key.indexOf(delimiter, prefix.length()) + 1))
                        .distinct()
                        .toList();
                for (int size : List.of(1, 3, 1000)) {
                    List<String> version2 = s3
                            .listObjectsV2Paginator(list -> list.bucket(bucket)
                                    .prefix(prefix)
                                    .delimiter(delimiter)
                                    .maxKeys(size))
                            .stream()
                            .flatMap(page -> names(page.contents(), page.commonPrefixes()))
                            .toList();
                    assertThat(List.of(version2, version1(prefix, delimiter, size)))
                            .as("%s %s %d", prefix, delimiter, size)
                            .containsOnly(expected);
                }
            }
        }
        assertThat(s3.listObjectsV2(list -> list.bucket(bucket).prefix(root).startAfter(root + "a/b-10"))
                        .contents())
                .extracting(S3Object::key)
                .isEqualTo(keys.subList(5, 9));
        assertThat(s3.listObjectsV2(list ->
                                list.bucket(bucket).prefix(credentials.prefix()).delimiter("/"))
                        .commonPrefixes())
                .extracting(CommonPrefix::prefix)
                .contains(root);
    }

    private List<String> version1(String prefix, String delimiter, int size) {
        List<String> all = new ArrayList<>();
        ListObjectsRequest request = ListObjectsRequest.builder()
                .bucket(bucket)
                .prefix(prefix)
                .delimiter(delimiter)
                .maxKeys(size)
                .encodingType("url")
                .build();
        for (String marker = ""; marker != null; ) {
            ListObjectsResponse page =
                    s3.listObjects(request.toBuilder().marker(marker).build());
            names(page.contents(), page.commonPrefixes()).forEach(all::add);
            marker = page.nextMarker();
        }
        return all;
    }

    private static Stream<String> names(List<S3Object> objects, List<CommonPrefix> groups) {
        return Stream.concat(
                        objects.stream().map(S3Object::key), groups.stream().map(CommonPrefix::prefix))
                .sorted();
    }

    @Test
    void manyFilesAreDeletedAtOnceAndOnlyAFailedConditionSparesOne() {
        Stream.of("a", "b ", "kept").forEach(name -> rig.store.write(folder + name, "x"));
        List<ObjectIdentifier> objects = Stream.of("a", "b ", "absent", "marker/", "kept")
                .map(name -> ObjectIdentifier.builder()
                        .key(root + name)
                        .eTag(name.equals("kept") ? "other" : null)
                        .build())
                .toList();

        var answer = s3.deleteObjects(delete -> delete.bucket(bucket).delete(which -> which.objects(objects)));

        assertThat(answer.deleted()).hasSize(4);
        assertThat(answer.errors())
                .extracting(error -> error.key() + " " + error.code())
                .containsExactly(root + "kept PreconditionFailed");
        assertThat(lease.list(folder)).extracting(FileListing.Entry::path).containsExactly(folder + "kept");
    }

    @Test
    void partsComeInAnyOrderThroughAnyGatewayAndARepeatedCompletionGetsTheSameAnswer() {
        byte[] bytes = S3Rig.random(11 << 20);
        rig.store.write(folder + "source", "0123456789");
        String key = root + "large";
        String id = s3.createMultipartUpload(create -> create.bucket(bucket)
                        .key(key)
                        .metadata(Map.of("a", "b"))
                        .checksumAlgorithm("CRC32")
                        .checksumType("FULL_OBJECT"))
                .uploadId();
        UploadPartRequest part =
                UploadPartRequest.builder().bucket(bucket).key(key).uploadId(id).build();
        try (FencegateServer other = kind == DirectStore.Kind.LOCAL ? null : rig.secondGateway();
                S3Client second = AwsSdk.configure(
                                S3Client.builder(), other == null ? credentials : credentials.withEndpoint(other.uri()))
                        .build()) {
            second.uploadPartCopy(copy -> copy.sourceBucket(bucket)
                    .sourceKey(root + "source")
                    .copySourceRange("bytes=3-5")
                    .destinationBucket(bucket)
                    .destinationKey(key)
                    .uploadId(id)
                    .partNumber(9));
            s3.uploadPart(part.copy(first -> first.partNumber(1)), RequestBody.fromString("sent again below"));
            second.uploadPart(
                    part.copy(next -> next.partNumber(4)),
                    RequestBody.fromBytes(Arrays.copyOfRange(bytes, 5 << 20, bytes.length)));
            s3.uploadPart(
                    part.copy(first -> first.partNumber(1)), RequestBody.fromBytes(Arrays.copyOf(bytes, 5 << 20)));
            List<CompletedPart> parts =
                    second
                            .listPartsPaginator(list ->
                                    list.bucket(bucket).key(key).uploadId(id).maxParts(2))
                            .parts()
                            .stream()
                            .map(found -> CompletedPart.builder()
                                    .partNumber(found.partNumber())
                                    .eTag(found.eTag())
                                    .checksumCRC32(found.checksumCRC32())
                                    .build())
                            .toList();
            assertThat(s3.listMultipartUploads(list -> list.bucket(bucket)).uploads())
                    .extracting(upload -> upload.key() + upload.uploadId())
                    .containsExactly(key + id);
            assertThat(lease.list(folder)).hasSize(1);
            byte[] whole = ByteBuffer.allocate(bytes.length + 3)
                    .put(bytes)
                    .put("345".getBytes(UTF_8))
                    .array();
            var complete = CompleteMultipartUploadRequest.builder()
                    .bucket(bucket)
                    .key(key)
                    .uploadId(id)
                    .multipartUpload(all -> all.parts(parts))
                    .ifNoneMatch("*")
                    .checksumCRC32(crc32(whole))
                    .build();

            assertFails(
                    "BadDigest",
                    () -> s3.completeMultipartUpload(complete.copy(wrong -> wrong.checksumCRC32(crc32(bytes)))));
            String etag = second.completeMultipartUpload(complete).eTag();

            assertThat(rig.store.read(folder + "large").orElseThrow()).isEqualTo(whole);
            assertThat(List.of(
                            head("large").eTag(),
                            s3.completeMultipartUpload(complete).eTag()))
                    .containsOnly(etag);
            assertThat(head("large").metadata()).isEqualTo(Map.of("a", "b"));
            assertThat(s3.listMultipartUploads(list -> list.bucket(bucket)).uploads())
                    .isEmpty();
        }
    }

    private static String crc32(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes);
        return Base64.getEncoder()
                .encodeToString(
                        ByteBuffer.allocate(4).putInt((int) crc.getValue()).array());
    }

    @Test
    void aPresignedUrlWorksForAnyHttpClientUntilTheLeaseEnds() {
        try (S3Presigner presigner = S3Presigner.builder()
                .endpointOverride(credentials.endpoint())
                .credentialsProvider(
                        () -> AwsBasicCredentials.create(credentials.accessKeyId(), credentials.secretAccessKey()))
                .build()) {
            String up = presigner
                    .presignPutObject(sign -> sign.signatureDuration(Duration.ofMinutes(1))
                            .putObjectRequest(put -> put.bucket(bucket).key(root + "a b")))
                    .url()
                    .getFile();
            String down = presigner
                    .presignGetObject(sign -> sign.signatureDuration(Duration.ofMinutes(1))
                            .getObjectRequest(
                                    get -> get.bucket(bucket).key(root + "a b").responseContentType("text/x; a=b")))
                    .url()
                    .getFile();

            rig.api.send("PUT", up, "by curl").expect(200);
            Api.Answer got = rig.api.get(down);
            lease.release();

            assertThat(got.text() + ", " + got.header("Content-Type")).isEqualTo("by curl, text/x; a=b");
            assertThat(rig.api.send("PUT", up, "late").outcome()).isEqualTo("403 AccessDenied");
            assertThat(up).doesNotContain(lease.token().split("\\.", 2)[1], credentials.secretAccessKey());
        }
    }

    @Test
    void theCallsThatClientsMakeFirstSucceed() {
        s3.createBucket(create -> create.bucket(bucket));
        put("marker/", "", put -> {});

        assertThat(s3.listBuckets().buckets()).extracting(found -> found.name()).containsExactly(bucket);
        assertThat(s3.headBucket(head -> head.bucket(bucket)).bucketRegion()).isEqualTo(credentials.region());
        assertThat(s3.getBucketLocation(get -> get.bucket(bucket)).locationConstraintAsString())
                .isEmpty();
        assertThat(bucket).isEqualTo(kind.speaksS3() ? rig.store.bucket() : "fencegate");
        assertFails("AccessDenied", () -> s3.listObjectsV2(list -> list.bucket("other")));
    }
}

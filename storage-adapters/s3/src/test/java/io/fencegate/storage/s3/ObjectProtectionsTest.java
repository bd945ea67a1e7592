package io.fencegate.storage.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.fencegate.storage.By;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.NewVersion;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Minio;
import io.fencegate.testing.Scratch;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;

@Tag("slow")
class ObjectProtectionsTest {
    private static final FilePath PATH = new FilePath("file");

    private static final Fence FENCE = new Fence(1, "lease", "");

    private final String bucket = Scratch.unique("locked");

    @AutoClose
    private final FaultProxy proxy = new FaultProxy(Minio.endpoint());

    @BeforeEach
    void createBucket() {
        Minio.client().createBucket(create -> create.bucket(bucket).objectLockEnabledForBucket(true));
    }

    private void put(Consumer<PutObjectRequest.Builder> options) {
        Minio.client()
                .putObject(
                        put -> options.accept(put.bucket(bucket)
                                .key("file")
                                .contentMD5(Part.of(new byte[1]).checksum())),
                        RequestBody.fromBytes(new byte[1]));
    }

    private HeadObjectResponse replace() {
        return replace(AttributeChanges.NONE);
    }

    private HeadObjectResponse replace(AttributeChanges changes) {
        try (FileStore store = Adapters.open("s3://" + bucket, proxy.http())) {
            store.stageWrite(
                            PATH,
                            FENCE,
                            new NewVersion(new Body.Bytes(new byte[2]), changes, null, List.of(), By.WRITE),
                            ChangeCondition.NONE)
                    .commit();
        }
        return Minio.client().headObject(head -> head.bucket(bucket).key("file"));
    }

    @Test
    void aHoldAndARetentionAreKeptAndTheBucketsDefaultIsNotUndercut() {
        Instant until = Instant.now().plus(Duration.ofDays(2)).truncatedTo(ChronoUnit.SECONDS);
        put(put ->
                put.objectLockLegalHoldStatus("ON").objectLockMode("GOVERNANCE").objectLockRetainUntilDate(until));

        HeadObjectResponse kept = replace();
        assertThat(List.of(
                        kept.contentLength(),
                        kept.objectLockLegalHoldStatusAsString(),
                        kept.objectLockModeAsString(),
                        kept.objectLockRetainUntilDate()))
                .containsExactly(2L, "ON", "GOVERNANCE", until);

        Minio.client()
                .putObjectLockConfiguration(put -> put.bucket(bucket)
                        .objectLockConfiguration(lock -> lock.objectLockEnabled("Enabled")
                                .rule(rule -> rule.defaultRetention(
                                        standard -> standard.mode("COMPLIANCE").days(30)))));
        HeadObjectResponse stronger = replace();
        assertThat(stronger.objectLockModeAsString()).isEqualTo("COMPLIANCE");
        assertThat(stronger.objectLockRetainUntilDate()).isAfter(until.plus(Duration.ofDays(27)));
    }

    @Test
    void metadataThatDescribesTheOldBytesIsNotCarriedOver() {
        put(put -> put.metadata(Map.of("md5chksum", "k7iFrf4NoInN9jSQT9WfcQ==", "mtime", "1", "team", "hr")));
        assertThat(replace().metadata()).containsEntry("team", "hr").doesNotContainKeys("md5chksum", "mtime");

        put(put -> put.metadata(Map.of("x-amz-key-v2", "wrapped")));
        assertThatThrownBy(this::replace)
                .isInstanceOf(StoreRefusedException.class)
                .hasMessageContaining("encrypted by its client");
    }

    /** The headers of the upload that replaces the file, if the store shows these beside the file's own. */
    private Map<String, List<String>> askedFor(Map<String, String> shown, Consumer<S3Relay> more) {
        put(put -> {});
        AtomicReference<Map<String, List<String>>> asked = new AtomicReference<>();
        try (S3Relay relay = new S3Relay(Minio.endpoint())) {
            relay.on("HEAD \\S+/file", call -> {
                S3Relay.Answer answer = relay.forward(call);
                shown.forEach(answer::with);
                return answer;
            });
            relay.on("POST \\S+/file\\?uploads", call -> {
                asked.set(call.headers());
                return S3Relay.Answer.error(400, "Seen");
            });
            more.accept(relay);
            try (FileStore store = Adapters.open("s3://" + bucket, relay.uri())) {
                store.raise(PATH, FENCE);
                assertThatThrownBy(() -> Adapters.write(store, PATH.value(), FENCE, "new"))
                        .hasMessageContaining("Seen");
            }
        }
        return asked.get();
    }

    @ParameterizedTest
    @CsvSource({"DEEP_ARCHIVE,", "GLACIER,", "COLD-TIER,", "REDUCED_REDUNDANCY,REDUCED_REDUNDANCY"})
    void aStorageClassIsKeptUnlessTheNewVersionCouldNotBeReadThere(String shown, String wanted) {
        assertThat(askedFor(Map.of("x-amz-storage-class", shown), relay -> {}).get("x-amz-storage-class"))
                .isEqualTo(wanted == null ? null : List.of(wanted));
    }

    @Test
    void sseS3IsKeptUntilTheBucketHasAStrongerDefault() {
        put(put -> put.serverSideEncryption(ServerSideEncryption.AES256));
        try (FileStore store = Adapters.open("s3://" + bucket, proxy.http())) {
            Supplier<ServerSideEncryption> replace = () -> {
                Adapters.write(store, PATH.value(), FENCE, "new");
                return Minio.client()
                        .headObject(head -> head.bucket(bucket).key("file"))
                        .serverSideEncryption();
            };
            assertThat(replace.get()).isEqualTo(ServerSideEncryption.AES256);

            Minio.client()
                    .putBucketEncryption(put -> put.bucket(bucket)
                            .serverSideEncryptionConfiguration(encryption ->
                                    encryption.rules(rule -> rule.applyServerSideEncryptionByDefault(
                                            standard -> standard.sseAlgorithm(ServerSideEncryption.AWS_KMS)
                                                    .kmsMasterKeyID(Minio.KMS_KEY)))));

            assertThat(replace.get()).isEqualTo(ServerSideEncryption.AWS_KMS);
        }
    }

    @Test
    void aLegalHoldAloneDoesNotUndercutTheBucketsDefaultEither() {
        put(put -> put.objectLockLegalHoldStatus("ON"));
        Minio.client()
                .putObjectLockConfiguration(put -> put.bucket(bucket)
                        .objectLockConfiguration(lock -> lock.objectLockEnabled("Enabled")
                                .rule(rule -> rule.defaultRetention(
                                        standard -> standard.mode("GOVERNANCE").days(30)))));

        HeadObjectResponse kept = replace();

        assertThat(List.of(kept.objectLockLegalHoldStatusAsString(), kept.objectLockModeAsString()))
                .containsExactly("ON", "GOVERNANCE");
    }

    @Test
    void aLongGovernanceLockNeverBecomesOneInCompliance() {
        put(put -> put.objectLockMode("GOVERNANCE").objectLockRetainUntilDate(Instant.parse("2099-01-01T00:00:00Z")));
        Minio.client()
                .putObjectLockConfiguration(put -> put.bucket(bucket)
                        .objectLockConfiguration(lock -> lock.objectLockEnabled("Enabled")
                                .rule(rule -> rule.defaultRetention(
                                        standard -> standard.mode("COMPLIANCE").days(1)))));

        assertThatThrownBy(this::replace)
                .isInstanceOf(StoreRefusedException.class)
                .hasMessageContaining("nobody can undo");
    }

    @Test
    void anEventHoldIsKeptAndSoIsTheBucketsDefaultOne() {
        assertThat(askedFor(
                        Map.of(ObjectLock.MODE, "GOVERNANCE", ObjectLock.EVENT_HOLD, "ON", ObjectLock.HOLD_DAYS, "90"),
                        relay -> {}))
                .containsEntry("x-amz-object-lock-mode", List.of("GOVERNANCE"))
                .containsEntry("x-amz-object-lock-event-hold", List.of("ON"))
                .containsEntry("x-amz-object-lock-event-hold-duration-days", List.of("90"));

        String standard = "<ObjectLockConfiguration><Rule><DefaultRetention><Mode>GOVERNANCE</Mode>"
                + "<DefaultEventHold><Years>2</Years></DefaultEventHold></DefaultRetention></Rule></ObjectLockConfiguration>";
        assertThat(askedFor(
                        Map.of(ObjectLock.MODE, "GOVERNANCE", ObjectLock.RETAIN_UNTIL, "2099-01-01T00:00:00Z"),
                        relay -> relay.on("GET \\S+object-lock", call -> S3Relay.Answer.of(200, standard))))
                .containsEntry("x-amz-object-lock-mode", List.of("GOVERNANCE"))
                .containsEntry("x-amz-object-lock-retain-until-date", List.of("2099-01-01T00:00:00Z"))
                .containsEntry("x-amz-object-lock-event-hold", List.of("ON"))
                .containsEntry("x-amz-object-lock-event-hold-duration-years", List.of("2"));
    }

    @Test
    void anObjectWithAnnotationsIsNotReplaced() {
        put(put -> {});
        String list =
                "<ListObjectAnnotationsOutput><Key>key</Key><Annotations>%s</Annotations></ListObjectAnnotationsOutput>";
        proxy.answer(
                "GET \\S+/file\\?annotation",
                200,
                list.formatted("<AnnotationEntry><AnnotationName>label</AnnotationName></AnnotationEntry>"));
        proxy.answer("GET \\S+\\?annotation", 200, list.formatted(""));

        assertThatThrownBy(this::replace)
                .isInstanceOf(StoreRefusedException.class)
                .hasMessageContaining("has annotations");
    }

    /** MinIO has no ACLs, so the proxy hides that it is MinIO and answers for them. */
    @Test
    void onOtherStoresTheAclIsKeptAndOneThatCannotBeReadRefusesTheWrite() {
        put(put -> {});
        proxy.answer("HEAD \\S+/ping ", 404, "");
        String grant = "<Grant><Grantee>%s</Grantee><Permission>%s</Permission></Grant>";
        String acl = "<AccessControlPolicy><Owner><ID>me</ID></Owner><AccessControlList>"
                + grant.formatted("<ID>me</ID>", "FULL_CONTROL") + "%s</AccessControlList></AccessControlPolicy>";
        FaultProxy.Canned create = proxy.s3Error("POST \\S+/file\\?uploads", 400, "Seen");

        // An upload is first created on a guess, and gets no bytes if that was wrong.
        List<String> last = new ArrayList<>();
        Runnable noteLast =
                () -> last.add(create.requests().get(create.requests().size() - 1));
        for (String more :
                List.of("", grant.formatted("<URI>all</URI>", "READ") + grant.formatted("<ID>you</ID>", "READ"))) {
            proxy.answer("GET \\S+/file\\?acl", 200, acl.formatted(more)).once();
            assertThatThrownBy(this::replace).hasMessageContaining("Seen");
            noteLast.run();
        }
        proxy.answer("GET \\S+/file\\?acl", 200, acl.formatted(grant.formatted("<URI>all</URI>", "READ")))
                .once();
        assertThatThrownBy(() -> replace(
                        new AttributeChanges(Map.of(), Map.of(), Set.of(AttributeChanges.Reset.GRANTS), Map.of())))
                .hasMessageContaining("Seen");
        noteLast.run();
        assertThat(List.of(last.get(0), last.get(2))).noneMatch(request -> request.contains("x-amz-grant"));
        assertThat(last.get(1))
                .contains("x-amz-grant-full-control: id=\"me\"\r\n", "x-amz-grant-read: uri=\"all\", id=\"you\"\r\n");

        proxy.s3Error("GET \\S+/file\\?acl", 403, "AccessDenied");
        assertThatThrownBy(this::replace)
                .isInstanceOf(StoreRefusedException.class)
                .hasMessageContaining("s3:GetObjectAcl");
        proxy.s3Error("GET \\S+\\?tagging", 403, "AccessDenied");
        assertThatThrownBy(this::replace)
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("s3:GetObjectTagging");
    }

    @Test
    void aHeaderThatAnotherClientStoredInUtf8IsKept() {
        String name = "attachment; filename=\"Müller.pdf\"";
        put(put -> put.overrideConfiguration(raw -> raw.putRawQueryParameter("Content-Disposition", name)));

        assertThat(replace().contentDisposition().getBytes(ISO_8859_1)).isEqualTo(name.getBytes(UTF_8));
    }
}

package io.fencegate.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.By;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.NewVersion;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Minio;
import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real MinIO, behind a proxy that gives the errors of a busy or strict store. */
@Tag("slow")
class S3FailuresTest {
    private static final FilePath PATH = new FilePath("file");
    private static final Fence FENCE = new Fence(1, "lease", "");
    private static final String SPENT = "\"deadline\":\"" + FenceRecord.SPENT;
    private static final String SWAP = "PUT \\S+/fences/";
    private static final String COMPLETE = "POST \\S+uploadId";
    private static final String DELETE = "DELETE \\S+/file\\?X-Amz";

    private final DirectStore direct = DirectStore.Kind.S3.fresh();

    @AutoClose
    private final FaultProxy proxy = new FaultProxy(Minio.endpoint());

    @AutoClose
    private final FileStore store = open();

    private FileStore open() {
        return Adapters.open(direct.location(), proxy.http());
    }

    private void write(String text) {
        store.stageWrite(PATH, FENCE, NewVersion.of(text.getBytes(UTF_8), By.WRITE), ChangeCondition.NONE)
                .commit();
    }

    private void delete() {
        store.stageDelete(PATH, FENCE, By.DELETE, ChangeCondition.NONE).commit();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POST \\S+uploads     | 403 | AccessDenied      | STORE_REFUSED | 1
            PUT \\S+partNumber   | 507 | XMinioStorageFull | STORAGE_FULL  | 1
            PUT \\S+partNumber   | 400 | XMinioAdminBucketQuotaExceeded | STORAGE_FULL | 1
            PUT \\S+/fences/     | 403 | AccessDenied      | STORE_REFUSED | 1
            PUT \\S+/fences/     | 503 | SlowDown          | UNAVAILABLE   | 4
            POST \\S+uploadId    | 400 | InvalidRequest    | STORE_REFUSED | 1
            POST \\S+uploadId    | 200 | InternalError     | UNAVAILABLE   | 4
            POST \\S+uploadId    | 500 | InternalError     | UNAVAILABLE   | 4
            """)
    void aWriteThatTheStoreTurnsAwayIsRefusedWithItsReasonAndLeavesNothing(
            String request, int status, String error, ProblemCode code, int sends) {
        write("first");
        try (FaultProxy.Canned no = proxy.s3Error(request, status, error)) {
            assertThatThrownBy(() -> write("refused"))
                    .hasMessageContainingAll(error, "The store's own reason")
                    .isInstanceOfSatisfying(
                            ProblemException.class, e -> assertThat(e.code()).isEqualTo(code));
            assertThat(no.requests()).hasSize(sends);
        }

        assertThat(Minio.client()
                        .listMultipartUploads(list -> list.bucket(
                                        URI.create(direct.location()).getHost())
                                .prefix("data/file"))
                        .uploads())
                .isEmpty();
        store.raise(PATH, FENCE);
        assertThat(direct.text("file")).contains("first");
        write("second");
        assertThat(direct.text("file")).contains("second");
    }

    @Test
    void bytesThatAreDamagedOnTheWayToTheStoreAreRefused() {
        write("first");
        proxy.damage("~");

        assertThatThrownBy(() -> write("precious ~ bytes")).hasMessageContaining("Checksum");

        assertThat(direct.text("file")).contains("first");
    }

    @Test
    void anOutdatedGuessAndALostReplyTogetherCostOnlyARetry() {
        try (FileStore other = open()) {
            other.raise(PATH, new Fence(0, "older", ""));
        }
        proxy.answer(SWAP, 502, "a proxy's error").once();

        store.stageWrite(PATH, FENCE, NewVersion.of("mine".getBytes(UTF_8), By.WRITE), ChangeCondition.NONE)
                .commit();

        assertThat(direct.text("file")).contains("mine");
    }

    @Test
    void aRecordedUploadThatCanNeverCompleteDoesNotBlockItsPath() {
        write("first");
        FaultProxy.Canned complete =
                proxy.s3Error(COMPLETE, 400, "InvalidRequest").once();
        try (FaultProxy.Canned unused = proxy.s3Error("DELETE \\S+uploadId", 403, "AccessDenied")) {
            assertThatThrownBy(() -> write("stuck"))
                    .isInstanceOf(CommitUnknownException.class)
                    .hasMessageContaining("AccessDenied");
        }
        proxy.s3Error(
                Pattern.quote(complete.requests().get(0).lines().findFirst().orElseThrow()), 400, "InvalidRequest");

        write("second");

        assertThat(direct.text("file")).contains("second");
    }

    @Test
    void oneSlowDownCostsARetryAndNothingElse() {
        write("first");
        List<FaultProxy.Canned> answers = Stream.of(SWAP, COMPLETE, DELETE)
                .map(request -> proxy.s3Error(request, 503, "SlowDown").once())
                .toList();

        write("second");
        assertThat(direct.text("file")).contains("second");
        delete();

        assertThat(direct.text("file")).isEmpty();
        assertThat(answers).allSatisfy(answer -> assertThat(answer.requests()).hasSize(1));
    }

    @ParameterizedTest
    @CsvSource({"503,SlowDown,UNAVAILABLE", "403,AccessDenied,STORE_REFUSED"})
    void aDeleteThatIsTurnedAwayLeavesNoDeadlineToWaitFor(int status, String error, ProblemCode code) {
        write("first");
        proxy.s3Error(DELETE, status, error);

        assertThatThrownBy(this::delete)
                .hasMessageContaining(error)
                .isInstanceOfSatisfying(
                        ProblemException.class, e -> assertThat(e.code()).isEqualTo(code));

        assertThat(direct.text("file")).contains("first");
        assertThat(direct.text(FenceRecords.key(PATH)).orElseThrow()).contains(SPENT);
    }

    @Test
    void aProxysErrorProvesNothingSoTheDeadlineStays() {
        write("first");
        FaultProxy.Canned error = proxy.answer(DELETE, 503, "no healthy upstream");

        assertThatThrownBy(this::delete).isInstanceOf(CommitUnknownException.class);

        assertThat(error.requests()).hasSize(1);
        assertThat(direct.text(FenceRecords.key(PATH)).orElseThrow())
                .contains("deadline")
                .doesNotContain(SPENT);
    }
}

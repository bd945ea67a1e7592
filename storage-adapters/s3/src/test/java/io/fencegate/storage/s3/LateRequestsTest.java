package io.fencegate.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.fencegate.common.StoredJson;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.TemporaryException;
import io.fencegate.storage.By;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.CopySource;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.Written;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.MultipartUpload;

/** Two gateways on a real store. A proxy delays a request of the first, or takes the result out of its answer. */
@ParameterizedClass
@EnumSource(names = {"S3", "CEPH"})
@Tag("slow")
class LateRequestsTest {
    private static final FilePath PATH = new FilePath("file");
    private static final Fence OLD = new Fence(1, "old", "");
    private static final Fence NEW = new Fence(2, "new", "");
    private static final String COMPLETE = "POST \\S+uploadId";

    private final DirectStore.Kind kind;
    private final DirectStore direct;

    @AutoClose
    private final FaultProxy proxy;

    @AutoClose
    private final FileStore first;

    @AutoClose
    private final FileStore second;

    LateRequestsTest(DirectStore.Kind kind) {
        this.kind = kind;
        direct = kind.fresh();
        proxy = new FaultProxy(direct.server());
        first = Adapters.open(direct.location(), proxy.http());
        second = Adapters.open(
                direct.location(), kind.throughAnotherServer(direct).server());
    }

    private static Written write(FileStore gateway, Fence fence, String text) {
        return Adapters.write(gateway, PATH.value(), fence, text);
    }

    private static boolean delete(FileStore gateway, Fence fence) {
        return gateway.stageDelete(PATH, fence, By.DELETE, ChangeCondition.NONE).commit();
    }

    @Test
    void aCompletionWithAnEmptyAnswerIsSentAgain() {
        write(first, OLD, "one;");
        FaultProxy.Canned empty = proxy.answer(COMPLETE, 200, "").once();

        Written written = write(first, OLD, "one;two;");

        assertThat(empty.requests()).hasSize(1);
        assertThat(direct.text("file")).contains("one;two;");
        assertThat(second.stat(PATH).orElseThrow().etag()).isEqualTo(written.etag());
    }

    @ParameterizedTest
    @ValueSource(strings = {"POST \\S+uploads", "PUT \\S+partNumber", "PUT \\S+/fences/", "GET \\S+list-type"})
    void soIsAnyOtherRequestOfACopy(String request) {
        direct.write("folder/source", "bytes");
        FaultProxy.Canned empty = proxy.answer(request, 200, "").once();

        assertThat(first.list(new ListRequest("folder/", false, "", 10)).files())
                .hasSize(1);
        first.stageCopy(CopySource.of(new FilePath("folder/source")), PATH, OLD, null, By.WRITE, ChangeCondition.NONE)
                .commit();

        assertThat(empty.requests()).hasSize(1);
        assertThat(direct.text("file")).contains("bytes");
    }

    @ParameterizedTest
    @CsvSource({"true,false", "false,false", "false,true"})
    void aWriteThatItsOwnHolderHasOvertakenIsNotStagedAgain(boolean exists, boolean deletesAtLast) {
        if (exists) {
            write(first, OLD, "v0");
        }
        FaultProxy.Hold staging = proxy.hold(request -> request.matches("(?s)PUT \\S+partNumber.*"));
        CompletableFuture<Written> frozen = CompletableFuture.supplyAsync(() -> write(first, OLD, "v1"));
        staging.caught().join();
        write(second, OLD, "v1");
        write(second, OLD, "v2");
        if (deletesAtLast) {
            delete(second, OLD);
        }
        staging.deliver();

        assertThatThrownBy(frozen::join).hasMessageContaining("got in between");
        assertThat(direct.text("file")).isEqualTo(deletesAtLast ? Optional.empty() : Optional.of("v2"));
    }

    @Test
    void oneHoldersChangesOneAfterTheOtherMayGoToAnyGateway() {
        Random random = new Random(1);
        for (int step = 0; step < 60; step++) {
            FileStore gateway = random.nextBoolean() ? first : second;
            String path = "file" + step / 6;
            switch (random.nextInt(4)) {
                case 0 -> gateway.raiseAndOpen(new FilePath(path), OLD).ifPresent(OpenFile::close);
                case 1 ->
                    gateway.stageDelete(new FilePath(path), OLD, By.DELETE, ChangeCondition.NONE)
                            .commit();
                default -> {
                    Adapters.write(gateway, path, OLD, "step " + step);
                    assertThat(direct.text(path)).contains("step " + step);
                }
            }
        }
    }

    @Test
    void aDelayedDeleteSparesTheNextFileAlthoughItsOwnWasDeletedAroundTheGateway() {
        write(first, OLD, "same");
        FaultProxy.Hold late = proxy.hold(request -> request.startsWith("DELETE "));
        CompletableFuture<Boolean> deleting = CompletableFuture.supplyAsync(() -> delete(first, OLD));
        late.caught().join();
        direct.s3().deleteObject(delete -> delete.bucket(direct.bucket()).key("data/file"));

        write(second, NEW, "same");
        late.deliver();

        assertThatThrownBy(deleting::join).hasCauseInstanceOf(ProblemException.class);
        assertThat(direct.text("file")).contains("same");
    }

    @Test
    void aDelayedMarkerOrChangeOfTagsNeverLandsBehindANewerToken() {
        FilePath marker = FilePath.ofKey("folder/").orElseThrow();
        direct.s3()
                .putObject(put -> put.bucket(direct.bucket()).key("data/file").tagging("a=1"), RequestBody.empty());
        FaultProxy.Hold latePut = proxy.hold(request -> request.matches("(?s)PUT \\S+/folder/\\?.*"));
        CompletableFuture<?> marking =
                CompletableFuture.supplyAsync(() -> Adapters.write(first, marker.value(), OLD, ""));
        latePut.caught().join();
        FaultProxy.Hold lateTags = proxy.hold(request -> request.matches("(?s)PUT \\S+tagging.*"));
        CompletableFuture<?> tagging = CompletableFuture.supplyAsync(
                () -> first.stageTags(PATH, OLD, Map.of()).commit());
        lateTags.caught().join();

        second.raise(marker, NEW);
        second.raise(PATH, NEW);
        latePut.deliver();
        lateTags.deliver();

        assertThatThrownBy(marking::join).hasCauseInstanceOf(ProblemException.class);
        assertThatThrownBy(tagging::join).hasCauseInstanceOf(ProblemException.class);
        assertThat(second.stat(marker)).isEmpty();
        assertThat(second.tags(PATH)).isEqualTo(Map.of("a", "1"));
    }

    @Test
    void theDeadlineInARecordOfFormat2IsWaitedFor() {
        String record = """
   {"format":2,"path":"file","fence":{"number":1,"lease":"old","owner":""},"nonce":"n","editKeys":{"keys":[]},"deleteDeadline":"2100-01-01T00:00:00Z"}""";

        assertThat(StoredJson.read(record, FenceRecord.class, FenceRecord.FORMAT, "it")
                        .deadline())
                .isEqualTo("2100-01-01T00:00:00Z");
    }

    @Test
    void anAnsweredDeleteDelaysNobody() {
        write(second, OLD, "first");
        delete(second, OLD);
        int before = proxy.requests();

        first.raise(PATH, NEW);

        assertThat(proxy.requests() - before).as("a look, a read and a swap").isEqualTo(3);
    }

    @Test
    void aCopyNeverTakesAnotherFileForItsSource() {
        direct.write("a%41", "the source");
        direct.write("aA", "its double");

        first.stageCopy(CopySource.of(new FilePath("a%41")), PATH, OLD, null, By.WRITE, ChangeCondition.NONE)
                .commit();

        assertThat(direct.text("file")).contains("the source");
    }

    @Test
    void aCopyNeverMixesUpVersionsOfItsSource() {
        direct.write("source", "first");
        FaultProxy.Hold part = proxy.hold(request -> request.matches("(?s)PUT \\S+partNumber.*"));
        CompletableFuture<Written> copy = CompletableFuture.supplyAsync(() -> first.stageCopy(
                        CopySource.of(new FilePath("source")), PATH, OLD, null, By.WRITE, ChangeCondition.NONE)
                .commit());
        part.caught().join();
        direct.write("source", "the second");
        part.deliver();

        assertThatThrownBy(copy::join).hasMessageContaining("changed while it was copied");
        assertThat(direct.text("file")).isEmpty();
    }

    @Test
    void anUploadThatAlwaysFailsIsAbortedOnlyWhereThatIsSafeAndElseByTheOperator() {
        write(first, OLD, "first");
        FaultProxy.Canned failing = proxy.s3Error(COMPLETE, 500, "InternalError");
        ProblemException failure = catchThrowableOfType(ProblemException.class, () -> write(first, OLD, "stuck"));
        List<MultipartUpload> left = direct.s3()
                .listMultipartUploads(list -> list.bucket(direct.bucket()).prefix("data/file"))
                .uploads();

        if (kind == DirectStore.Kind.CEPH) {
            assertThat(failure).isInstanceOf(CommitUnknownException.class);
            assertThatThrownBy(() -> first.raise(PATH, NEW))
                    .hasMessageContaining("abort the upload " + left.get(0).uploadId());
            direct.s3()
                    .abortMultipartUpload(abort -> abort.bucket(direct.bucket())
                            .key("data/file")
                            .uploadId(left.get(0).uploadId()));
        } else {
            assertThat(failure).isInstanceOf(TemporaryException.class);
            assertThat(left).isEmpty();
        }
        first.raise(PATH, NEW);
        assertThat(direct.text("file")).contains("first");
        failing.close();
        write(first, NEW, "second");
    }
}

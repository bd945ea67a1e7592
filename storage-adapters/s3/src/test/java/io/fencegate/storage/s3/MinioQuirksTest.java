package io.fencegate.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fencegate.common.MemoryBudget;
import io.fencegate.common.S3Settings;
import io.fencegate.common.StoreSettings;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.RefusedException;
import io.fencegate.storage.By;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.ListingProperty;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.Span;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.Written;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the gateway does about MinIO's real folders and its locks. */
@Tag("slow")
class MinioQuirksTest {
    private static final Fence ONE = new Fence(1, "one", "");
    private static final Fence OTHER = new Fence(2, "other", "");
    private static final FilePath LARGE = new FilePath("large");

    private final DirectStore direct = DirectStore.Kind.S3.fresh();

    @AutoClose
    private final FileStore first = Adapters.open(direct.location(), direct.server());

    @AutoClose
    private final FileStore second = Adapters.open(direct.location(), direct.server());

    private List<String> listed(String prefix) {
        return ListingProperty.allPages(first::list, new ListRequest(prefix, false, "", 1000));
    }

    @Test
    void ofAFileAndAnotherBelowItThatAreWrittenAtOnceOneIsRefused() {
        ExecutorService writers = Executors.newFixedThreadPool(2);
        for (int round = 0; round < 10; round++) {
            String above = "round" + round + "/p";
            List<CompletableFuture<String>> writes = Map.of(above, first, above + "/q/r", second).entrySet().stream()
                    .map(write -> CompletableFuture.supplyAsync(
                            () -> {
                                Adapters.write(
                                        write.getValue(), write.getKey(), write.getValue() == first ? ONE : OTHER, "x");
                                return write.getKey();
                            },
                            writers))
                    .toList();

            List<String> acknowledged = writes.stream()
                    .flatMap(write -> Stream.ofNullable(
                            write.exceptionally(refused -> null).join()))
                    .toList();

            assertThat(acknowledged).hasSize(1).isEqualTo(listed("round" + round + "/"));
        }
        writers.shutdown();
    }

    @ParameterizedTest
    @CsvSource({"p,p/q", "p/q,p"})
    void oneThatStallsBeforeItsCommitGivesWayAndNeverLands(String stalled, String other) {
        StagedChange<Written> late = first.stageWrite(
                new FilePath(stalled), ONE, NewVersion.of(new byte[1], By.WRITE), ChangeCondition.NONE);

        Adapters.write(second, other, OTHER, "x");

        assertThatThrownBy(late::commit).isInstanceOf(RefusedException.class);
        assertThat(listed("")).containsExactly(other);
        assertThat(direct.text(stalled)).isEmpty();
    }

    @Test
    void anUnfinishedFileThatMinioHasForgottenToListDoesNotHideALaterOne() {
        try (FaultProxy proxy = new FaultProxy(direct.server());
                FileStore cutOff = Adapters.open(direct.location(), proxy.http())) {
            try (FaultProxy.Canned unused = proxy.answer("POST \\S+uploadId", 502, "down")) {
                assertThatThrownBy(() -> Adapters.write(cutOff, "p", ONE, "x"))
                        .isInstanceOf(CommitUnknownException.class);
            }
            proxy.answer(
                    "GET \\S+uploads",
                    200,
                    "<ListMultipartUploadsResult><IsTruncated>false</IsTruncated></ListMultipartUploadsResult>");
            Adapters.write(cutOff, "p/q", OTHER, "x");
        }

        first.raise(new FilePath("p"), OTHER);

        assertThat(listed("")).containsExactly("p/q");
    }

    private byte[] large() throws IOException {
        byte[] bytes = new byte[48 << 20];
        new Random(1).nextBytes(bytes);
        direct.write(LARGE.value(), bytes);
        return bytes;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReaderThatStandsStillKeepsNoChangeWaiting(boolean deletes) throws IOException {
        large();
        try (OpenFile slow = first.open(LARGE, Span.ALL).orElseThrow()) {
            assertThat(slow.content().readNBytes(1000)).hasSize(1000);

            if (deletes) {
                second.stageDelete(LARGE, ONE, By.DELETE, ChangeCondition.NONE).commit();
            } else {
                Adapters.write(second, LARGE.value(), ONE, "new");
            }

            assertThat(direct.text(LARGE.value())).isEqualTo(deletes ? Optional.empty() : Optional.of("new"));
            assertThatThrownBy(slow.content()::readAllBytes).hasMessageContaining("replaced or deleted");
        }
    }

    @Test
    void aDeleteThatWaitsForAReaderAroundTheGatewayIsCalledOffBeforeTheNextWrite() throws IOException {
        large();
        StoreSettings patient = new StoreSettings(
                direct.location(), S3Settings.at(direct.server()), Duration.ofMinutes(1), MemoryBudget.ofHeap());
        try (FileStore old = S3Store.open(patient, check -> {})) {
            var reader =
                    direct.s3().getObject(get -> get.bucket(direct.bucket()).key("data/large"));
            CompletableFuture<Boolean> delete = CompletableFuture.supplyAsync(() ->
                    old.stageDelete(LARGE, ONE, By.DELETE, ChangeCondition.NONE).commit());
            await().until(() -> direct.text(FenceRecords.key(LARGE)).orElse("").contains("deadline"));

            second.raise(LARGE, OTHER);
            reader.abort();

            assertThatThrownBy(delete::join).hasCauseInstanceOf(CommitUnknownException.class);
            Adapters.write(second, "large", OTHER, "new");
            assertThat(direct.text("large")).contains("new");
        }
    }

    @Test
    void aDownloadThatHasGivenWayGoesOnWhereItWas() throws IOException {
        byte[] bytes = large();
        try (FaultProxy proxy = new FaultProxy(direct.server());
                FileStore store = Adapters.open(direct.location(), proxy.http());
                OpenFile slow =
                        store.open(LARGE, new Span(7, bytes.length - 20)).orElseThrow()) {
            int before = proxy.requests();
            ByteArrayOutputStream read = new ByteArrayOutputStream();
            await().until(() -> {
                read.write(slow.content().readNBytes(1000));
                return proxy.requests() > before;
            });
            slow.content().transferTo(read);

            assertThat(Arrays.mismatch(read.toByteArray(), Arrays.copyOfRange(bytes, 7, bytes.length - 13)))
                    .isEqualTo(-1);
        }
    }
}

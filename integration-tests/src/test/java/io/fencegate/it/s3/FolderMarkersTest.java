package io.fencegate.it.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.client.Lease;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.FilePath;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.S3Api;
import io.fencegate.testing.Scratch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The markers that S3 tools leave for folders are stored, and fenced as files are. */
@ParameterizedClass
@EnumSource(DirectStore.Kind.class)
@Tag("slow")
class FolderMarkersTest {
    private static S3Rig rig;

    @Parameter
    DirectStore.Kind kind;

    private final String top = Scratch.unique("w") + "/";
    private final S3Api anyone = rig.asKey(rig.admin);

    @BeforeParameterizedClassInvocation
    static void start(DirectStore.Kind kind) {
        rig = new S3Rig(kind);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        rig.close();
    }

    /** All keys below the test's folder, in pages of one, and without that folder's name. */
    private List<String> keys() {
        List<String> keys = new ArrayList<>();
        for (List<String> next = List.of(""); !next.isEmpty(); ) {
            Api.Answer page = anyone.get("?list-type=2&max-keys=1&prefix=" + anyone.prefix() + top
                            + "&continuation-token=" + next.get(0))
                    .expect(200);
            page.elements("Key").forEach(key -> keys.add("/" + key.substring((anyone.prefix() + top).length())));
            next = page.elements("NextContinuationToken");
        }
        return keys;
    }

    @Test
    void aMarkerIsStoredListedAndCopiedUntilItIsDeleted() {
        try (Lease lease = rig.lock(top)) {
            S3Api s3 = rig.asLease(lease);
            s3.put(top + "inbox/", "", "Content-Type", "application/x-directory", "x-amz-meta-mode", "493")
                    .expect(200);
            s3.put(top + "inbox/-a", "a").expect(200);
            s3.put(top + "inbox-old", "b").expect(200);
            s3.copy(top + "inbox/", top + "outbox/").send().expect(200);

            assertThat(keys()).containsExactly("/inbox-old", "/inbox/", "/inbox/-a", "/outbox/");
            Api.Answer copy = s3.send("HEAD", top + "outbox/", "").expect(200);
            assertThat(List.of(
                            copy.header("Content-Type"), copy.header("x-amz-meta-mode"), copy.header("Content-Length")))
                    .containsExactly("application/x-directory", "493", "0");
            assertThat(s3.put(top + "outbox/", "", "If-None-Match", "*").outcome())
                    .isEqualTo("412 PreconditionFailed");

            s3.send("DELETE", top + "inbox/-a", "").expect(204);
            s3.send("DELETE", top + "outbox/", "").expect(204);
            assertThat(keys()).containsExactly("/inbox-old", "/inbox/");
        }
    }

    @Test
    void aMarkerIsGivenNoBytesAndOneThatHasSomeIsLeftAlone() {
        anyone.put(top + "file", "bytes").expect(200);
        rig.store.write(top + "theirs/" + (kind.speaksS3() ? "" : FilePath.MARKER), "bytes");

        assertThat(Stream.of(
                                anyone.put(top + "a/", "bytes"),
                                anyone.copy(top + "file", top + "a/").send(),
                                anyone.put(top + "theirs/", ""),
                                anyone.send("DELETE", top + "theirs/", ""))
                        .map(Api.Answer::outcome))
                .containsOnly("400 InvalidArgument");
        assertThat(keys()).containsExactly("/file", "/theirs/");
        assertThat(anyone.get(top + "theirs/").text()).isEqualTo("bytes");
        assertThat(rig.fencegate.listPages(top).flatMap(page -> page.skipped().stream()))
                .containsExactly(top + "theirs/");
    }

    @Test
    void aMarkerAndAFileAboveItThatAreWrittenAtOnceAreBothListedOrOneIsRefused() {
        List<String> acknowledged = new ArrayList<>();
        for (int round = 0; round < 8; round++) {
            Map<String, CompletableFuture<Api.Answer>> puts = Stream.of("p" + round, "p" + round + "/q/")
                    .collect(Collectors.toMap(
                            key -> key, key -> anyone.sign("PUT", top + key, "").start()));
            puts.forEach((key, answer) -> {
                if (answer.join().status() == 200) {
                    acknowledged.add("/" + key);
                }
            });
        }

        assertThat(keys()).isNotEmpty().containsExactlyInAnyOrderElementsOf(acknowledged);
    }

    @Test
    void theThreadsOfOneJobMayWriteTheSameMarkerAtOnce() {
        try (Lease lease = rig.lock(top + "t/")) {
            S3Api s3 = rig.asLease(lease);
            for (String marker : List.of("", "t/", "t/a/", "t/b/")) {
                List<CompletableFuture<Api.Answer>> puts = Stream.generate(
                                () -> s3.sign("PUT", top + marker, "").start())
                        .limit(8)
                        .toList();

                puts.forEach(put -> put.join().expect(200));
            }
        }
        assertThat(keys()).containsExactly("/", "/t/", "/t/a/", "/t/b/");
    }

    @Test
    void aFolderThatHasBecomeEmptyIsNoMarker() {
        anyone.put(top + "d/f", "x").expect(200);
        anyone.send("DELETE", top + "d/f", "").expect(204);

        assertThat(keys()).isEmpty();
        assertThat(anyone.get(top + "d/").outcome()).isEqualTo("404 NoSuchKey");
        anyone.put(top + "d", "now a file").expect(200);
    }

    @Test
    void aMarkerNeedsALiveExclusiveLeaseThatHoldsIt() {
        anyone.put(top + "other/", "").expect(200);
        Lease lease = rig.lock(top + "own/");
        S3Api s3 = rig.asLease(lease);
        s3.put(top + "own/", "").expect(200);

        assertThat(s3.put(top + "new/", "").outcome()).isEqualTo("403 AccessDenied");
        assertThat(s3.send("DELETE", top + "other/", "").outcome()).isEqualTo("403 AccessDenied");
        rig.revoke(lease);
        try (Lease shared = rig.fencegate.lock(top + "own/").shared().acquire()) {
            for (S3Api refused : List.of(s3, rig.asLease(shared), rig.asKey(rig.reader))) {
                assertThat(refused.put(top + "own/late/", "").outcome()).isEqualTo("403 AccessDenied");
                assertThat(refused.put(top, "").outcome()).isEqualTo("403 AccessDenied");
                assertThat(refused.deleteAll(top + "own/").send().outcome()).isEqualTo("403 AccessDenied");
            }
        }
        assertThat(keys()).containsExactly("/other/", "/own/");
    }

    @Test
    void aJobMarksTheFoldersAboveItsLeaseEvenWhileSomeoneWaitsForThem() {
        CompletableFuture<Lease> waiter;
        try (Lease lease = rig.lock(top + "tables/t/")) {
            waiter = CompletableFuture.supplyAsync(() ->
                    rig.fencegate.lock(top).waitUpTo(Duration.ofMinutes(1)).acquire());
            await().until(() -> rig.api.get("/metrics").text().contains("fencegate_waiters 1"));
            S3Api s3 = rig.asLease(lease);

            s3.put(top, "").expect(200);
            s3.put(top + "tables/", "").expect(200);
            assertThat(keys()).containsExactly("/", "/tables/");
            s3.deleteAll(top, top + "tables/").send().expect(200);
            assertThat(keys()).isEmpty();
        }
        waiter.join().release();
    }

    @Test
    void aMarkerAboveALeaseIsRefusedIfTheLeaseEndsWhileItWaits() {
        Lease job = rig.lock(top + "t/");
        Lease marker = rig.lock(top + FilePath.MARKER);
        CompletableFuture<Api.Answer> put =
                rig.asLease(job).sign("PUT", top, "").start();
        await().until(() -> rig.api.get("/metrics").text().contains("fencegate_waiters 1"));

        rig.revoke(job);
        marker.release();

        assertThat(put.join().outcome()).isEqualTo("403 AccessDenied");
        assertThat(keys()).isEmpty();
    }

    @Test
    void theBareNameOfAHeldFolderCanBeDeletedUnlessItIsAFile() {
        String big = top + "big";
        try (Lease lease = rig.fencegate.lock(big + "/", top + "file/").acquire()) {
            S3Api s3 = rig.asLease(lease);
            s3.put(big + "/a", "a").expect(200);
            anyone.put(top + "file", "not the lease's").expect(200);

            assertThat(s3.deleteAll(big + "/a", top + "file").send().outcome()).isEqualTo("403 AccessDenied");
            assertThat(s3.deleteAll(big + "/a", top + "unrelated").send().outcome())
                    .isEqualTo("403 AccessDenied");
            assertThat(keys()).containsExactly("/big/a", "/file");
            assertThat(s3.deleteAll(big, big + "/a").send().expect(200).elements("Key"))
                    .hasSize(2);
            s3.send("DELETE", big, "").expect(204);
            assertThat(keys()).containsExactly("/file");
        }
    }

    @Test
    void theOwnApiListsNoMarkerUnaskedAndTakesThemAlongWithTheirFolder() {
        anyone.put(top + "a/", "").expect(200);
        anyone.put(top + "a/empty/", "").expect(200);
        anyone.put(top + "a/f", "x").expect(200);

        assertThat(rig.fencegate.list(top)).extracting(FileListing.Entry::path).containsExactly(top + "a/f");
        assertThat(rig.fencegate.listFolder(top + "a/").flatMap(page -> page.folders().stream()))
                .containsExactly(top + "a/empty/");
        try (Lease lease = rig.lock(top)) {
            assertThat(lease.moveFolder(top + "a", top + "b")).isEqualTo(1);
            assertThat(keys()).containsExactly("/b/", "/b/empty/", "/b/f");
            lease.deleteFolder(top + "b");
        }
        assertThat(keys()).isEmpty();
    }

    @Test
    void aMarkerHasOneNameAtEachDoor() {
        String path = top + FilePath.MARKER;

        assertThat(anyone.put(path, "").outcome()).isEqualTo("400 InvalidArgument");
        assertThat(anyone.send("POST", top + "?uploads", "").outcome()).isEqualTo("400 InvalidArgument");
        assertThat(rig.api
                        .post(Api.file(path) + "?append", "x", "Authorization", "Bearer " + rig.admin)
                        .outcome())
                .isEqualTo("400 bad-path");
        assertThat(keys()).isEmpty();
    }
}

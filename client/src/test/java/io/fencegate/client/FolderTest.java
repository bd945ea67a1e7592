package io.fencegate.client;

import static io.fencegate.protocol.ProblemCode.READ_ONLY_LEASE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.protocol.FileListing;
import io.fencegate.testing.Api;
import io.fencegate.testing.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class FolderTest extends ClientTestBase {
    private List<String> paths() {
        return other.list("").map(FileListing.Entry::path).toList();
    }

    @Test
    void aFolderIsCopiedMovedAndDeleted() {
        List<String> names =
                IntStream.range(10, 40).mapToObj(i -> "p" + i / 10 + "/" + i).toList();
        names.forEach(name -> direct.write("a/" + name, name));
        direct.write("ab", "a neighbour");

        try (Lease lease = fencegate.lock("a/", "b/", "c/").acquire()) {
            assertThat(lease.copyFolder("a/", "b/")).isEqualTo(30);
            assertThat(lease.moveFolder("b", "c")).isEqualTo(30);
            assertThat(lease.deleteFolder("a")).isEqualTo(30);
            assertThatThrownBy(() -> lease.moveFolder("c/", "c/p1/")).hasMessageContaining("overlap");
        }

        assertThat(paths()).hasSize(31).startsWith("ab");
        assertThat(names)
                .allSatisfy(name -> assertThat(direct.text("c/" + name)).contains(name));
    }

    @Test
    void aMoveThatFailsLeavesTheFileInOneOrBothPlaces() {
        direct.write("t/a", "text");
        try (Lease lease = fencegate.lock("t/").acquire()) {
            try (FaultProxy.Canned unused =
                    proxy.answer("POST /v1/files/", 424, "", "Fencegate-Problem: store-refused")) {
                assertThatThrownBy(() -> lease.move("t/a", "t/b")).isInstanceOf(FencegateException.class);
            }
            assertThat(paths()).containsExactly("t/a");

            proxy.answer("DELETE ", 424, "", "Fencegate-Problem: store-refused");
            assertThatThrownBy(() -> lease.move("t/a", "t/b")).isInstanceOf(FencegateException.class);
            assertThat(paths()).containsExactly("t/a", "t/b");
        }
    }

    @Test
    void aFolderIsSettledBeforeItsLeaseIsHandedOver() {
        Api api = new Api(server.uri());
        String old = api.lock("t/a");
        String root = direct.text("_fencegate/root").orElseThrow().substring("v1.".length());
        api.post(
                        "/v1/intents",
                        "{'path':'t/a','number':%d,'root':'%s','id':'i'}".formatted(Api.number(old), root),
                        Api.TOKEN,
                        old)
                .expect(204);
        api.revoke(old);

        try (Lease unused = fencegate.lock("t/").shared().acquire()) {
            assertThat(api.get("/v1/fences/t/a").json().path("number").asLong()).isEqualTo(Api.number(old));
        }
    }

    @Test
    void sharedLeasesAndPermitsReadTogetherAndCannotWrite() {
        direct.write("t/a", "text");
        for (LockRequest request :
                List.of(fencegate.lock("t/").shared(), fencegate.lock("t/").permits(2))) {
            try (Lease first = request.waitUpTo(Duration.ZERO).acquire();
                    Lease second = request.waitUpTo(Duration.ZERO).acquire()) {
                assertThat(second.list("t/")).hasSize(1);
                assertThatThrownBy(() -> first.delete("t/a"))
                        .isInstanceOfSatisfying(
                                FencegateException.class,
                                e -> assertThat(e.code()).isEqualTo(READ_ONLY_LEASE));
            }
        }
    }

    @Test
    @Tag("slow")
    void anUnknownOutcomeIsNotHiddenBehindAnEarlierRefusal() {
        List.of("t/a", "t/b").forEach(path -> direct.write(path, "text"));
        try (Lease lease = fencegate.lock("t/").acquire()) {
            FaultProxy.Hold never = proxy.hold(request -> request.startsWith("DELETE /v1/files/t/a"));
            FaultProxy.Canned refusal =
                    proxy.answer("DELETE /v1/files/t/b", 424, "", "Fencegate-Problem: store-refused");
            var unused = never.caught()
                    .thenRun(() -> proxy.answer("DELETE /v1/files/t/a", 504, "", "Fencegate-Problem: outcome-unknown"));

            CompletableFuture<Long> deleted = inBackground(() -> lease.deleteFolder("t/"));

            assertThatThrownBy(deleted::join).hasCauseInstanceOf(OutcomeUnknownException.class);
            assertThat(refusal.requests()).hasSize(1);
        }
    }
}

package io.fencegate.it.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.server.FencegateServer;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Minio;
import io.fencegate.testing.S3Api;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What an S3 client is told when the store fails or is contended. */
@Tag("slow")
class StoreFaultsTest {
    private final DirectStore replica = DirectStore.Kind.LOCAL.fresh();

    @AutoClose
    private final FaultProxy proxy = new FaultProxy(Minio.endpoint());

    @AutoClose
    private final S3Rig rig = new S3Rig(
            DirectStore.Kind.S3.fresh(),
            settings -> settings.s3Endpoint(proxy.http()).replica(replica.location(), null));

    @Test
    void aMarkerWithoutAnAnswerHasAnUnknownOutcomeAlsoIfTheStoreThenFails() {
        FaultProxy.Hold put = proxy.hold(request -> request.matches("(?s)PUT \\S+/d/\\?.*"));
        CompletableFuture<Api.Answer> marking =
                rig.asLease(rig.lock("d/")).sign("PUT", "d/", "").start();
        put.caught().join();
        proxy.s3Error("HEAD \\S+/d/ ", 500, "InternalError");

        proxy.cutConnections();

        assertThat(marking.join().outcome()).isEqualTo("504 OutcomeUnknown");
    }

    @Test
    void theReplicaNeverAnswersForTheStore() {
        replica.write("state", "outdated");
        proxy.s3Error("(GET|HEAD) \\S+/state ", 500, "InternalError");

        assertThat(rig.api
                        .get(Api.file("state"), "Authorization", "Bearer " + rig.admin)
                        .text())
                .isEqualTo("outdated");
        assertThat(rig.asKey(rig.admin).get("state").outcome()).isEqualTo("503 ServiceUnavailable");
    }

    @Test
    void aWriteThatAnotherOfItsLeaseOvertakesIsToBeRetriedUnlessItHasIfMatch() {
        S3Api s3 = rig.asLease(rig.lock("f"));
        for (String[] condition :
                List.of(new String[0], new String[] {"If-None-Match", "other"}, new String[] {"If-Match", "*"})) {
            s3.put("f", "first").expect(200);
            FaultProxy.Hold part = proxy.hold(request -> request.contains("partNumber"));
            CompletableFuture<Api.Answer> slow =
                    s3.sign("PUT", "f", "s".repeat(100_000), condition).start();
            part.caught().join();
            s3.put("f", "quick").expect(200);

            part.deliver();

            assertThat(slow.join().outcome())
                    .isEqualTo(
                            List.of(condition).contains("If-Match")
                                    ? "409 ConditionalRequestConflict"
                                    : "503 ServiceUnavailable");
        }
    }

    @Test
    void aDeleteOfManyThatFailsOnOneSaysThatOthersMayHaveGone() {
        Stream.of("a", "b").forEach(path -> rig.store.write(path, "x"));
        proxy.s3Error("DELETE \\S+/b\\?", 403, "AccessDenied");

        Api.Answer answer = rig.asKey(rig.admin).deleteAll("a", "b").send();

        assertThat(answer.expect(403).text())
                .contains("Other keys of this request may have been deleted. For 'data/b'");
    }

    @Test
    void aPartGoesToTheStoreWithAChecksumThatThisKindOfStoreChecks() {
        S3Api s3 = rig.asKey(rig.admin);
        String upload = s3.begin("f");
        FaultProxy.Canned parts = proxy.s3Error("PUT \\S+\\.part ", 403, "Seen");
        s3.put(upload + "&partNumber=1", "123456789").expect(403);
        proxy.answer("HEAD \\S+/ping ", 404, "");
        try (FencegateServer notOnMinio = FencegateServer.start(
                rig.settings().s3Endpoint(proxy.http()).locks("memory").takeOver(true))) {
            s3.at(notOnMinio.uri()).put(upload + "&partNumber=1", "123456789").expect(403);
        }

        assertThat(parts.requests().get(0)).contains("x-amz-checksum-crc32c: 4waSgw==", "UNSIGNED-PAYLOAD");
        assertThat(parts.requests().get(1))
                .contains("Content-MD5: JfnnlDI7RTiF9RgfG2JNCw==")
                .doesNotContain("crc32");
    }
}

package io.fencegate.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.common.S3Settings;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.SetupException;
import io.fencegate.storage.s3.S3Relay.Answer;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;

/** {@code check-storage --thorough} on the real stores, and behind a relay that breaks one assumption. */
@Tag("slow")
class ThoroughCheckTest {
    private static final String COMPLETE = "POST \\S+uploadId";
    private static final String DELETE = "DELETE \\S+X-Amz";

    private static List<String> check(String location, URI endpoint) {
        List<String> passed = new ArrayList<>();
        new S3Provider().checkThoroughly(Adapters.settings(location, S3Settings.at(endpoint)), passed::add);
        return passed;
    }

    @ParameterizedTest
    @EnumSource(names = {"S3", "CEPH"})
    void aSupportedStorePassesAndKeepsNothing(DirectStore.Kind kind) {
        DirectStore store = kind.fresh();
        if (kind == DirectStore.Kind.S3) {
            Adapters.turnVersioningOn(store);
        }

        assertThat(check(store.location(), store.server()))
                .filteredOn(result -> result.contains("stalls at any of its requests"))
                .extracting(result -> result.substring(0, result.indexOf(" that")))
                .containsExactly("a write", "a copy", "a multipart upload", "a delete");

        ListObjectVersionsResponse left = store.s3().listObjectVersions(list -> list.bucket(store.bucket()));
        assertThat(left.versions()).isEmpty();
        assertThat(left.deleteMarkers()).isEmpty();
        assertThat(store.s3()
                        .listMultipartUploads(list -> list.bucket(store.bucket()))
                        .uploads())
                .noneMatch(upload -> store.s3()
                        .listMultipartUploads(
                                list -> list.bucket(store.bucket()).prefix(upload.key()))
                        .hasUploads());
    }

    private static Arguments broken(String check, Consumer<S3Relay> breaking) {
        return Arguments.of(check, breaking);
    }

    static Stream<Arguments> brokenAssumptions() {
        return Stream.of(
                broken(
                        "If-None-Match fails",
                        relay -> relay.on("PUT", call -> relay.forward(call.without("If-None-Match")))),
                broken(
                        "a wrong If-Match fails",
                        relay -> relay.on("PUT", call -> relay.forward(call.without("If-Match")))),
                broken("exactly one wins", ThoroughCheckTest::checkConditionsBeforeWriting),
                broken(
                        "None of them won. S3 answered 500",
                        relay -> relay.on("PUT \\S+/race", call -> Answer.error(500, "InternalError"))),
                broken(
                        "An open upload was not listed",
                        relay -> relay.on(
                                "GET \\S+uploads",
                                call -> Answer.of(
                                        200,
                                        "<ListMultipartUploadsResult><IsTruncated>false</IsTruncated></ListMultipartUploadsResult>"))),
                broken("a replayed CompleteMultipartUpload", ThoroughCheckTest::applyReplays),
                broken("an expired signature fails", relay -> relay.on(DELETE, call -> relay.forward(call.unsigned()))),
                broken("the object was still there", relay -> relay.on(DELETE, call -> Answer.of(204, ""))),
                broken(
                        "A listing after a PUT",
                        relay -> relay.on(
                                "GET \\S+list-type\\S+assumptions",
                                call -> Answer.of(
                                        200, "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"))),
                broken("after the upload had left the list", ThoroughCheckTest::hideRunningCompletions),
                broken("although nobody had aborted it", ThoroughCheckTest::loseRunningCompletions),
                broken(
                        "within 5 seconds",
                        relay -> relay.on("DELETE \\S+assumptions\\S+X-Amz", call -> {
                            Threads.sleep(Settler.GRACE);
                            return relay.forward(call.unsigned());
                        })),
                broken(
                        "changed the file after the newer token",
                        relay -> relay.on(
                                "PUT \\S+probes\\S+/fences/",
                                call -> relay.forward(call.without("If-Match").without("If-None-Match")))));
    }

    private static void checkConditionsBeforeWriting(S3Relay relay) {
        relay.on("PUT \\S+/race", call -> {
            int found = relay.forward(new S3Relay.Call("HEAD", call.uri(), Map.of(), new byte[0]))
                    .status();
            Threads.sleep(Duration.ofMillis(300));
            return found == 404 ? relay.forward(call.without("If-None-Match")) : relay.forward(call);
        });
    }

    /** A completion that the store has carried out puts its bytes back when it comes again. */
    private static void applyReplays(S3Relay relay) {
        Map<URI, byte[]> completed = new ConcurrentHashMap<>();
        relay.on(COMPLETE, call -> {
            URI object = URI.create(call.uri().getRawPath());
            byte[] before = completed.get(call.uri());
            if (before != null) {
                return relay.forward(
                        new S3Relay.Call("PUT", object, Map.of("Content-Length", List.of("" + before.length)), before));
            }
            Answer answer = relay.forward(call);
            if (answer.status() == 200) {
                completed.put(
                        call.uri(),
                        relay.forward(new S3Relay.Call("GET", object, Map.of(), new byte[0]))
                                .body());
            }
            return answer;
        });
    }

    /** As on Ceph: the abort succeeds, the upload is no longer listed, and its completion lands later. */
    private static void hideRunningCompletions(S3Relay relay) {
        relay.on("DELETE \\S+/abort-\\S+uploadId", call -> Answer.of(204, ""));
        relay.on(
                "GET \\S+uploads\\S+abort-",
                call -> relay.forward(new S3Relay.Call(
                        "GET", URI.create(call.uri().getRawPath() + "?uploads&prefix=none"), Map.of(), new byte[0])));
        relay.on("POST \\S+/abort-\\S+uploadId", call -> {
            Threads.sleep(Duration.ofSeconds(1));
            return relay.forward(call);
        });
    }

    /** While a completion is running, its upload seems to be gone. */
    private static void loseRunningCompletions(S3Relay relay) {
        relay.on("POST \\S+/twice-\\S+uploadId", call -> Answer.error(404, "NoSuchUpload"));
        relay.on(
                "GET \\S+uploads\\S+twice-",
                call -> relay.forward(new S3Relay.Call(
                        "GET", URI.create(call.uri().getRawPath() + "?uploads&prefix=none"), Map.of(), new byte[0])));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("brokenAssumptions")
    void aStoreThatBreaksOneAssumptionFails(String reason, Consumer<S3Relay> breaking) {
        DirectStore store = DirectStore.Kind.S3.fresh();
        try (S3Relay relay = new S3Relay(store.server())) {
            breaking.accept(relay);

            assertThatThrownBy(() -> check(store.location(), relay.uri()))
                    .isInstanceOf(SetupException.class)
                    .hasMessageContainingAll("cannot be fenced", reason);
        }
        assertThat(store.s3().listObjectsV2(list -> list.bucket(store.bucket())).contents())
                .isEmpty();
    }

    @Test
    void soDoesOneWhoseClockStandsStill() {
        DirectStore store = DirectStore.Kind.S3.fresh();
        try (FaultProxy proxy = new FaultProxy(store.server())) {
            proxy.answer("HEAD \\S+/clock ", 404, "", "Date: Fri, 01 Jan 2027 00:00:00 GMT");

            assertThatThrownBy(() -> check(store.location(), proxy.http()))
                    .hasMessageContaining("its Date header moved by 0");
        }
    }
}

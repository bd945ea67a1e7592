package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Minio;
import io.fencegate.testing.Redis;
import io.fencegate.testing.Scratch;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.S3Client;

/** On S3, a gateway starts from what it remembers of a file. No answer and no attribute may rest on that if it is outdated. */
@Tag("slow")
class OutdatedGuessesTest {
    private static final String KEY = "data/d/f";

    private final DirectStore store = DirectStore.Kind.S3.fresh();
    private final String bucket = URI.create(store.location()).getHost();

    @AutoClose
    private final FaultProxy proxy = new FaultProxy(store.server());

    private final String namespace = Scratch.unique("ns");

    @AutoClose
    private final FencegateServer one = FencegateServer.start(settings().s3Endpoint(proxy.http()));

    @AutoClose
    private final FencegateServer other = FencegateServer.start(settings());

    private Settings settings() {
        return EachStore.settings(store).locks(Redis.url()).namespace(namespace);
    }

    private static Api.Answer patch(FencegateServer gateway, String key, String operation) {
        return new Api(gateway.uri())
                .send(
                        "PATCH",
                        Api.file("d/f"),
                        "[" + operation.replace('\'', '"') + "]",
                        "Content-Type",
                        "application/json-patch+json",
                        "Idempotency-Key",
                        key);
    }

    private static Api.Answer add(FencegateServer gateway, String name) {
        return patch(gateway, name, "{'op':'add','path':'/" + name + "','value':1}");
    }

    @BeforeEach
    void edit() {
        store.write("d/f", "{}");
        add(one, "a").expect(200);
    }

    @AfterEach
    void noUploadIsLeft() {
        assertThat(Minio.client()
                        .listMultipartUploads(list -> list.bucket(bucket).prefix(KEY))
                        .uploads())
                .isEmpty();
    }

    @Test
    void theNextEditReadsNothing() {
        FaultProxy.Canned reads = proxy.s3Error("GET \\S+/(d/f|fences/\\S+) ", 403, "AccessDenied");

        assertThat(add(one, "b").text()).isEqualTo("{\"a\":1,\"b\":1}");
        assertThat(reads.requests()).isEmpty();
    }

    @Test
    void anEditKeepsWhatAnotherGatewayOrAnOutsiderWrote() {
        store.write("d/f", "{\"z\":1}");
        add(one, "b").expect(200);
        add(other, "c").expect(200);
        add(one, "d").expect(200);

        assertThat(store.text("d/f")).contains("{\"z\":1,\"b\":1,\"c\":1,\"d\":1}");
    }

    @Test
    void anEditThatWouldFailOnTheRememberedVersionApplies() {
        add(other, "b").expect(200);

        assertThat(patch(one, "remove", "{'op':'remove','path':'/b'}")
                        .expect(200)
                        .text())
                .isEqualTo("{\"a\":1}");
    }

    @Test
    void aRepeatIsKnownAlthoughAnotherGatewayAppliedTheFirst() {
        add(other, "b").expect(200);

        assertThat(add(one, "b").header("Fencegate-Replayed")).isEqualTo("true");
    }

    @Test
    void tagsAndHeadersThatChangedInPlaceAreKept() {
        S3Client s3 = Minio.client();
        s3.putObjectTagging(put -> put.bucket(bucket)
                .key(KEY)
                .tagging(tags -> tags.tagSet(tag -> tag.key("pii").value("yes"))));
        add(one, "b").expect(200);
        Map<String, String> stamp =
                s3.headObject(head -> head.bucket(bucket).key(KEY)).metadata();
        s3.copyObject(copy -> copy.sourceBucket(bucket)
                .sourceKey(KEY)
                .destinationBucket(bucket)
                .destinationKey(KEY)
                .metadataDirective("REPLACE")
                .metadata(stamp)
                .contentType("application/geo+json"));

        add(one, "c").expect(200);

        assertThat(s3.headObject(head -> head.bucket(bucket).key(KEY)).contentType())
                .isEqualTo("application/geo+json");
        assertThat(s3.getObjectTagging(get -> get.bucket(bucket).key(KEY)).tagSet())
                .extracting(tag -> tag.key() + "=" + tag.value())
                .containsExactly("pii=yes");
    }

    @Test
    void metadataThatHasGoneSinceTakesNoRoom() {
        Api api = new Api(one.uri());
        String token = api.lock("d/f");
        api.put("d/f", token, "1", "Fencegate-Meta-A", "x".repeat(800), "Fencegate-Meta-B", "x".repeat(700))
                .expect(200);
        store.write("d/f", "2");

        api.put("d/f", token, "3", "Fencegate-Meta-C", "x".repeat(800)).expect(200);
    }
}

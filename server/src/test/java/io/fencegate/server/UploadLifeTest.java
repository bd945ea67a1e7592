package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.protocol.internal.Secrets;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.S3Api;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a multipart upload keeps in the store, and for how long. */
@ParameterizedClass
@EnumSource(DirectStore.Kind.class)
@Tag("slow")
class UploadLifeTest {
    private final DirectStore store;

    @AutoClose
    private final FencegateServer server;

    private final Api api;

    UploadLifeTest(DirectStore.Kind kind) {
        store = kind.fresh();
        Settings settings = EachStore.settings(store);
        settings.settleEvery = Duration.ofMillis(200);
        server = FencegateServer.start(settings);
        api = new Api(server.uri());
    }

    private List<String> stored(String suffix) {
        return store.namesBelow("_fencegate/uploads").stream()
                .filter(name -> name.endsWith(suffix))
                .toList();
    }

    @Test
    void aPartThatIsSentAgainIsKeptOnceAndGoesWithItsLease() {
        String token = api.lock("d/");
        S3Api ofLease = S3Api.of(api, Api.TOKEN, token);
        S3Api ofKey = S3Api.of(api);
        String kept = ofKey.begin("kept");
        String upload = ofLease.begin("d/f");
        IntStream.range(0, 10).forEach(copy -> ofLease.part(upload, 1, "copy " + copy));
        assertThat(stored(".part")).hasSize(1);
        String part = ofKey.part(kept, 1, "a key's upload stays");

        api.revoke(token);

        await().until(() -> stored("").size() == 2);
        ofKey.complete(kept, part).send().expect(200);
        assertThat(store.text("kept")).contains("a key's upload stays");
    }

    @ParameterizedTest
    @CsvSource({"1,''", "2,CRC32-fb456116"})
    void anUploadOfAReleasedFormatCanBeCompleted(int format, String checksum) throws IOException {
        S3Api s3 = S3Api.of(api);
        String id = "01a2b3c4d5e6" + "0".repeat(20);
        String folder = "_fencegate/uploads/%.32s.%s/".formatted(Secrets.sha256Hex(s3.accessKeyId()), id);
        try (InputStream sample = getClass().getResourceAsStream("/released/" + format + "/upload.json")) {
            store.write(folder + "upload.json", sample.readAllBytes());
        }
        store.write(folder + "00001." + id + "." + checksum + ".part", "released");

        s3.complete("big.csv?uploadId=" + id, "<Part><PartNumber>1</PartNumber><ETag>" + id + "-1</ETag></Part>")
                .send()
                .expect(200);

        assertThat(api.get(Api.file("big.csv")).header("Content-Type")).isEqualTo("text/csv");
        assertThat(store.text("big.csv")).contains("released");
    }
}

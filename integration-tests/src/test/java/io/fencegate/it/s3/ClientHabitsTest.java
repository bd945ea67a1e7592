package io.fencegate.it.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.client.Lease;
import io.fencegate.protocol.internal.HeaderText;
import io.fencegate.protocol.internal.Urls;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.RawHttp;
import io.fencegate.testing.S3Api;
import io.fencegate.web.StorableHeaders;
import java.io.IOException;
import java.time.Instant;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** What particular S3 clients send, or make of an answer. */
@Tag("slow")
class ClientHabitsTest {
    private static final String DISPOSITION = "attachment; filename=\"Größen.pdf\"";

    @AutoClose
    private final S3Rig rig = new S3Rig(DirectStore.Kind.LOCAL);

    private final S3Api s3 = rig.asKey(rig.admin);

    @Test
    void aPresignedPutMayHaveTheChecksumOfNoBytesButNoOtherWrongOne() {
        Function<String, String> put = crc -> s3.presign(
                        "PUT", "f?x-amz-sdk-checksum-algorithm=CRC32&x-amz-checksum-crc32=" + crc, Instant.now())
                .withBody(none -> "text")
                .send()
                .outcome();

        assertThat(put.apply("AAAAAQ%3D%3D")).isEqualTo("400 BadDigest");
        assertThat(put.apply("AAAAAA%3D%3D")).isEqualTo("200");
        assertThat(rig.store.text("f")).contains("text");
    }

    @Test
    void aDownloadNameMayHaveAnyLetters() {
        rig.store.write("f", "x");
        Function<String, Api.Answer> get =
                name -> s3.presign("GET", "f?response-content-disposition=" + Urls.encode(name), Instant.now())
                        .send();

        assertThat(get.apply(DISPOSITION).expect(200).header("Content-Disposition"))
                .isEqualTo(StorableHeaders.bytesOf(DISPOSITION));
        assertThat(get.apply("inline\r\nSet-Cookie: a=b").outcome()).isEqualTo("400 InvalidRequest");
    }

    @ParameterizedTest
    @EnumSource(DirectStore.Kind.class)
    void aStoredDownloadNameMayHaveAnyLetters(DirectStore.Kind kind) throws IOException {
        try (S3Rig own = new S3Rig(kind);
                Lease lease = own.lock("f");
                RawHttp http = new RawHttp(own.server.uri())) {
            http.head(
                    "PUT",
                    Api.file("f"),
                    "Authorization: Bearer " + own.admin,
                    Api.TOKEN + ": " + lease.token(),
                    "Content-Disposition: " + StorableHeaders.bytesOf(DISPOSITION),
                    "Content-Length: 0");

            assertThat(http.outcome()).isEqualTo("201");
            assertThat(own.asKey(own.admin).get("f").header("Content-Disposition"))
                    .isEqualTo(
                            kind == DirectStore.Kind.CEPH
                                    ? HeaderText.ascii("Content-Disposition", DISPOSITION)
                                    : StorableHeaders.bytesOf(DISPOSITION));
        }
    }

    @Test
    void theRefusalOfARepeatDoesNotSayThatNothingWasWritten() {
        IntFunction<Api.Answer> create = attempt -> s3.put(
                "f",
                "mine",
                "If-None-Match",
                "*",
                "amz-sdk-invocation-id",
                "call",
                "amz-sdk-request",
                "attempt=" + attempt + "; max=4");
        create.apply(1).expect(200);
        s3.put("f", "the next").expect(200);

        assertThat(create.apply(2).expect(412).text())
                .contains("an earlier one whose answer was lost may have")
                .doesNotContain("Nothing was written");
        assertThat(create.apply(1).expect(412).text()).contains("Nothing was written");
    }

    @Test
    void theBucketIsInTheRegionThatTheClientUses() {
        Api.Answer location = s3.sign(
                        "GET",
                        "?location",
                        new byte[0],
                        options -> options.putProperty(AwsV4HttpSigner.REGION_NAME, "eu-west-1"))
                .send();

        assertThat(location.text()).contains(">eu-west-1<");
    }
}

package io.fencegate.it.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.RawHttp;
import io.fencegate.testing.S3Api;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.checksums.DefaultChecksumAlgorithm;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** Each bad request gets S3's own error, and leaves the file as it was. */
class BadInputTest {
    private static final byte[] LARGE = "0123456789".repeat(30_000).getBytes(UTF_8);

    @AutoClose
    private final S3Rig rig = new S3Rig(DirectStore.Kind.LOCAL);

    private final S3Api s3 = rig.asKey(rig.admin);

    @BeforeEach
    void putTheFile() {
        rig.store.write("f", "original");
    }

    private void assertRefused(String outcome, S3Api.Signed request) {
        Api.Answer answer = request.send();
        assertThat(answer.outcome()).as(answer.text()).isEqualTo(outcome);
        assertThat(rig.store.text("f")).contains("original");
        assertThat(rig.fencegate.list("")).hasSize(1);
    }

    @Test
    void aWrongOrOutdatedSignature() {
        S3Api.Signed put = s3.sign("PUT", "f", "new", "x-amz-meta-a", "1");
        Instant now = Instant.now();

        assertRefused(
                "403 SignatureDoesNotMatch",
                new S3Api(rig.api, s3.bucket(), "", s3.accessKeyId(), "guessed").sign("PUT", "f", "new"));
        assertRefused("403 SignatureDoesNotMatch", put.withTarget(target -> target + "2"));
        assertRefused("403 SignatureDoesNotMatch", put.withHeader("x-amz-meta-a", "2"));
        assertRefused("403 AccessDenied", put.withHeader("x-amz-copy-source", "fencegate/g"));
        assertRefused("400 XAmzContentSHA256Mismatch", put.withBody(body -> "old"));
        assertRefused(
                "400 XAmzContentSHA256Mismatch",
                s3.sign("PUT", "f", new String(LARGE, UTF_8)).withBody(body -> body + "!"));
        assertRefused(
                "403 InvalidAccessKeyId",
                new S3Api(rig.api, s3.bucket(), "", "AKIAEXAMPLE", "x").sign("PUT", "f", "new"));
        assertRefused(
                "403 RequestTimeTooSkewed",
                s3.sign(
                        "DELETE",
                        "f",
                        new byte[0],
                        options -> options.putProperty(
                                AwsV4HttpSigner.SIGNING_CLOCK, Clock.fixed(now.minusSeconds(1000), ZoneOffset.UTC))));
        assertRefused("403 AccessDenied", s3.presign("DELETE", "f", now.minusSeconds(61)));
        assertRefused(
                "403 SignatureDoesNotMatch",
                s3.presign("DELETE", "f", now.minusSeconds(61))
                        .withTarget(target -> target.replace("Expires=60", "Expires=600")));
        assertRefused("403 AccessDenied", s3.presign("PUT", "f", now).withHeader("x-amz-copy-source", "fencegate/g"));
        assertThat(rig.api.send("DELETE", "/fencegate/f", "").outcome()).isEqualTo("403 AccessDenied");
    }

    @Test
    void signatureV2IsToldHowToSwitch() {
        assertThat(List.of(
                        rig.api.get("/fencegate/f", "Authorization", "AWS id:signature"),
                        rig.api.get("/fencegate/f?AWSAccessKeyId=id&Signature=x&Expires=1")))
                .allSatisfy(answer -> assertThat(answer.expect(400).text()).contains("AWS4-HMAC-SHA256", "s3v4"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAlteredOrShortChunk(boolean signed) {
        for (byte[] bytes : List.of(LARGE, Arrays.copyOf(LARGE, 100))) {
            S3Api.Signed put = s3.inChunks("f", bytes, signed, DefaultChecksumAlgorithm.CRC32);

            assertRefused(
                    signed ? "403 SignatureDoesNotMatch" : "400 BadDigest",
                    put.withBody(body -> body.replaceFirst("0123456789", "9876543210")));
            // The length of the whole is signed, so the padding keeps it.
            assertRefused(
                    "400 IncompleteBody", put.withBody(body -> body.replaceFirst("0123456789", "") + " ".repeat(10)));
            assertRefused(
                    "400 MalformedTrailerError",
                    put.withBody(body -> body.substring(0, body.indexOf("x-amz-checksum"))
                            + " ".repeat(body.length() - body.indexOf("x-amz-checksum") - 1) + "\n"));
            assertRefused(
                    signed ? "403 SignatureDoesNotMatch" : "400 BadDigest",
                    put.withBody(body -> body.replaceFirst("crc32:.{6}", "crc32:AAAAAA")));
            s3.inChunks("g", bytes, signed, signed ? null : DefaultChecksumAlgorithm.SHA1)
                    .send()
                    .expect(200);
            assertThat(rig.store.read("g").orElseThrow()).isEqualTo(bytes);
            s3.send("DELETE", "g", "").expect(204);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 300_000})
    void aConnectionThatEndsInTheBody(int size) throws IOException {
        S3Api.Signed put = s3.presign("PUT", "f", Instant.now());
        try (RawHttp http = new RawHttp(rig.server.uri())) {
            http.head("PUT", put.target(), "Content-Length: " + size)
                    .send(new byte[size - 1])
                    .stopSending();

            assertThat(new String(http.input().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 400")
                    .contains("<Code>IncompleteBody<");
        }
        assertThat(rig.store.text("f")).contains("original");
    }

    /** The values are those of the text 123456789. */
    @ParameterizedTest
    @CsvSource({
        "Content-MD5,JfnnlDI7RTiF9RgfG2JNCw==",
        "x-amz-checksum-crc32,y/Q5Jg==",
        "x-amz-checksum-crc32c,4waSgw==",
        "x-amz-checksum-crc64nvme,rosUhgp5mIg=",
        "x-amz-checksum-sha1,98O8HYCOBHMq32eZZczDTKeuNEE=",
        "x-amz-checksum-sha256,FeKw08M4keuw8e9gnsQZQgwg4yDOlMZfvIwzEkSOsiU="
    })
    void aBodyThatDoesNotMatchItsChecksum(String header, String value) {
        String upload = s3.begin("f");

        assertRefused("400 BadDigest", s3.sign("PUT", "f", "123456780", header, value));
        assertRefused("400 BadDigest", s3.sign("PUT", "f", new String(LARGE, UTF_8), header, value));
        assertRefused(
                "400 BadDigest", s3.sign("PUT", upload + "&partNumber=1", new String(LARGE, UTF_8), header, value));
        assertRefused(
                "400 BadDigest",
                s3.sign("POST", "?delete", "<Delete><Object><Key>f</Key></Object></Delete>", header, value));

        assertThat(s3.get(upload).elements("PartNumber")).isEmpty();
        assertThat(s3.put("f", "123456789", header, value).expect(200).header(header))
                .isEqualTo(header.startsWith("x") ? value : "");
    }

    @Test
    void xmlWithEntitiesOrPastItsLimits() {
        String object = "<Object><Key>f</Key></Object>";

        assertRefused(
                "400 MalformedXML",
                s3.sign(
                        "POST",
                        "?delete",
                        "<!DOCTYPE d [<!ENTITY e 'f'>]><Delete><Object><Key>&e;</Key></Object></Delete>"));
        assertRefused("400 MalformedXML", s3.sign("POST", "?delete", "<Delete>" + object));
        assertRefused("400 MalformedXML", s3.sign("POST", "?delete", "<Delete>" + object.repeat(1001) + "</Delete>"));
        assertRefused("400 MalformedXML", s3.sign("POST", "?delete", "<Delete>" + "<Object>".repeat(100_000)));
        assertRefused(
                "400 MaxMessageLengthExceeded",
                s3.sign("POST", "?delete", "<Delete>" + object + " ".repeat(4 << 20) + "</Delete>"));
        assertRefused(
                "501 NotImplemented",
                s3.sign("POST", "?delete", "<Delete><Object><Key>f</Key><VersionId>1</VersionId></Object></Delete>"));
    }

    @ParameterizedTest
    @CsvSource({
        "x-amz-server-side-encryption-customer-algorithm,AES256",
        "x-amz-object-lock-mode,COMPLIANCE",
        "x-amz-object-lock-legal-hold,ON",
        "x-amz-server-side-encryption,rot13",
        "x-amz-acl,public-read",
        "x-amz-grant-read,id=other",
        "x-amz-write-offset-bytes,8",
        "x-amz-of-next-year,1"
    })
    void aHeaderThatIsNotSupportedIsNeverIgnored(String header, String value) {
        assertRefused("501 NotImplemented", s3.sign("PUT", "f", "new", header, value));
        assertRefused("501 NotImplemented", s3.copy("f", "g", header, value));
        assertRefused("501 NotImplemented", s3.sign("POST", "f?uploads", "", header, value));
        assertRefused("501 NotImplemented", s3.presign("PUT", "f?" + header + "=" + value, Instant.now()));
    }

    @ParameterizedTest
    @CsvSource({
        "DELETE,f?versionId=1",
        "GET,f?versionId=1",
        "PUT,f?acl",
        "PUT,f?retention",
        "PUT,f?partNumber=1",
        "POST,f?restore",
        "GET,?versions",
        "PUT,?versioning",
        "DELETE,''"
    })
    void norIsAnOperation(String method, String target) {
        assertRefused("501 NotImplemented", s3.sign(method, target, ""));
    }

    @Test
    void aCompletionThatDoesNotFitItsParts() {
        String upload = s3.begin("f");
        String first = s3.part(upload, 1, "small");
        String second = s3.part(upload, 2, "last");

        assertRefused("400 EntityTooSmall", s3.complete(upload, first + second));
        assertRefused("400 InvalidPartOrder", s3.complete(upload, second + first));
        assertRefused("400 InvalidPart", s3.complete(upload, first.replace(">1<", ">2<")));
        assertRefused(
                "400 InvalidPart",
                s3.complete(upload, first.replace("</Part>", "<ChecksumCRC32>AAAAAA==</ChecksumCRC32></Part>")));
        assertRefused("400 InvalidRequest", s3.complete(upload, first, "x-amz-mp-object-size", "6"));
        assertRefused("400 MalformedXML", s3.complete(upload, ""));
        assertRefused("412 PreconditionFailed", s3.complete(upload, first, "If-None-Match", "*"));
        assertRefused("400 InvalidArgument", s3.sign("PUT", upload + "&partNumber=10001", "x"));
        assertRefused(
                "416 InvalidRange", s3.copy("f", upload + "&partNumber=3", "x-amz-copy-source-range", "bytes=0-8"));

        s3.complete(upload, second).send().expect(200);
        assertThat(rig.store.text("f")).contains("last");
    }

    @Test
    void aKeyOrMetadataThatCannotBeStored() {
        assertRefused("400 InvalidArgument", s3.sign("PUT", "a//b", "x"));

        assertRefused("400 KeyTooLongError", s3.sign("PUT", "k".repeat(1025), "x"));
        assertRefused(
                "400 MetadataTooLarge",
                s3.sign("PUT", "f", "x", "x-amz-meta-a", "v".repeat(1000), "x-amz-meta-b", "v".repeat(1000)));
        assertRefused("400 InvalidRequest", s3.sign("PUT", "f", "x", "x-amz-meta-fencegate-write", "forged"));
        assertRefused("400 InvalidRequest", s3.presign("PUT", "f?x-amz-meta-a=1%0D%0AInjected:%201", Instant.now()));
        assertRefused("501 NotImplemented", s3.copy("f?versionId=1", "g"));
        assertRefused("400 InvalidTag", s3.sign("PUT", "f", "x", "x-amz-tagging", "k".repeat(129) + "=v"));
        assertRefused(
                "400 InvalidArgument", s3.sign("PUT", "f", "x", "x-amz-server-side-encryption-aws-kms-key-id", "key"));
        assertThat(s3.get("%3Cb%3E%26").elements("Message")).containsExactly("There is no file '&lt;b&gt;&amp;'.");
    }

    @Test
    void aPlusInASourceIsASpace() {
        Stream.of("a b", "a+b").forEach(name -> rig.store.write(name, name));

        s3.copy("a+b", "space").send().expect(200);
        s3.copy("a%2Bb", "plus").send().expect(200);

        assertThat(Stream.of("space", "plus").map(copy -> rig.store.text(copy).orElseThrow()))
                .containsExactly("a b", "a+b");
    }

    @Test
    void norIsAConditionOrAChecksumThatCannotBeChecked() {
        assertRefused("501 NotImplemented", s3.sign("POST", "f?uploads", "", "If-None-Match", "*"));

        assertRefused("400 InvalidRequest", s3.sign("PUT", "f", "new", "x-amz-sdk-checksum-algorithm", "CRC32"));
    }
}

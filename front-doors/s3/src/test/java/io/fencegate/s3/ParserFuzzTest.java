package io.fencegate.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Body;
import io.fencegate.testing.Api;
import io.fencegate.testing.S3Api;
import io.fencegate.web.Reply;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.checksums.DefaultChecksumAlgorithm;

/**
 * Valid input is damaged at random, from fixed seeds. A parser must then refuse it with one of S3's errors for a client's
 * mistake or, where the damage changed nothing that is signed, give what was signed. Set {@code fuzz.seeds} for a longer run.
 */
@Tag("slow")
class ParserFuzzTest {
    private static final int SEEDS = Integer.getInteger("fuzz.seeds", 5000);
    private static final String SECRET = "secret";
    private static final S3Api SIGNER =
            new S3Api(new Api(URI.create("http://127.0.0.1:7400")), "bucket", "", "id", SECRET);
    private static final byte[] CONTENT = "some bytes\r\n0\r\n\r\nthat look like framing".getBytes(UTF_8);
    private static final List<String> SPLINTERS = List.of(
            "\r\n",
            "\n",
            ";",
            ":",
            ",",
            "=",
            "&",
            "/",
            "%",
            "%00",
            "%ff",
            "-",
            "0",
            "f".repeat(16),
            "9".repeat(30),
            " ",
            "\0",
            "\u00ff",
            "<",
            "</",
            "<![CDATA[",
            "<?x?>",
            "<!--",
            "&#0;",
            "&#x110000;",
            "&e;",
            "<!DOCTYPE d [<!ENTITY e 'x'>]>",
            "a".repeat(5000));

    private static String damaged(String text, Random random) {
        StringBuilder result = new StringBuilder(text);
        for (int edits = 1 + random.nextInt(3); edits > 0 && !result.isEmpty(); edits--) {
            int from = random.nextInt(result.length());
            int to = Math.min(result.length(), from + 1 + random.nextInt(random.nextBoolean() ? 3 : 120));
            switch (random.nextInt(5)) {
                case 0 -> result.setCharAt(from, (char) (result.charAt(from) ^ (1 << random.nextInt(8))));
                case 1 -> result.delete(from, to);
                case 2 -> result.insert(random.nextInt(result.length()), result.substring(from, to));
                case 3 -> result.insert(from, SPLINTERS.get(random.nextInt(SPLINTERS.size())));
                default -> result.setLength(from);
            }
        }
        return result.toString();
    }

    /** The attempt asserts on what it is given back. Most attempts must be refused, or the damage is not doing its job. */
    private static void fuzz(Consumer<Random> attempt) {
        int refused = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                attempt.accept(new Random(new SplittableRandom(seed).nextLong()));
            } catch (RefusedException refusal) {
                refused++;
                Reply reply = S3Error.render(refusal, true);
                assertThat(reply.status()).as("seed %d", seed).isIn(400, 403, 411, 501);
                assertThat(XmlElement.parse(reply.body().readUpTo(Integer.MAX_VALUE), "Error")
                                .required("Code"))
                        .isNotEmpty();
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Seed " + seed, e);
            }
        }
        assertThat(refused).isGreaterThan(SEEDS / 2);
    }

    private static Message message(S3Api.Signed request, String target, Map<String, String> changed) {
        Map<String, String> headers = new HashMap<>();
        request.headers().forEach((name, value) -> headers.put(name.toLowerCase(Locale.ROOT), value));
        headers.putAll(changed);
        String[] pathAndQuery = (target + "?").split("\\?", 2);
        return Message.of(request.method(), pathAndQuery[0], pathAndQuery[1].replaceFirst("\\?\\z", ""), headers);
    }

    private static SignatureV4 verified(Message message) {
        return SignatureV4.verify(message, Authorization.of(message, Instant.now()), SECRET);
    }

    private static byte[] decoded(Message message, byte[] body) {
        return Payload.of(message, verified(message), new Body.Bytes(body), Long.MAX_VALUE)
                .withChecksum(message, Optional.empty())
                .body()
                .readUpTo(Integer.MAX_VALUE);
    }

    @ParameterizedTest
    @CsvSource({"true,false", "true,true", "false,true"})
    void chunks(boolean signed, boolean trailer) {
        S3Api.Signed request = SIGNER.inChunks("f", CONTENT, signed, trailer ? DefaultChecksumAlgorithm.CRC32C : null);
        Message message = message(request, request.target(), Map.of());
        assertThat(decoded(message, request.body())).isEqualTo(CONTENT);

        fuzz(random -> assertThat(decoded(
                        message, request.withBody(body -> damaged(body, random)).body()))
                .isEqualTo(CONTENT));
    }

    @Test
    void signaturesInHeaders() {
        S3Api.Signed request =
                SIGNER.sign("PUT", "a%20b/%C3%A9%2B?partNumber=1&uploadId=u", "x", "x-amz-meta-a", "one  two");
        Message original = message(request, request.target(), Map.of());
        verified(original);

        fuzz(random -> {
            String name = List.of("authorization", "x-amz-date", "x-amz-content-sha256", "host")
                    .get(random.nextInt(4));
            Message message = random.nextInt(4) == 0
                    ? message(request, damaged(request.target(), random), Map.of())
                    : message(
                            request,
                            request.target(),
                            Map.of(name, damaged(original.header(name).orElseThrow(), random)));
            verified(message);
            assertThat(List.of(
                            message.path(),
                            message.query(),
                            message.header("host").orElseThrow().trim()))
                    .containsExactly(original.path(), original.query(), "127.0.0.1:7400");
        });
    }

    @Test
    void signaturesInUrls() {
        S3Api.Signed request = SIGNER.presign("GET", "a%20b?response-content-type=text%2Fplain", Instant.now());
        Message original = message(request, request.target(), Map.of());
        verified(original);

        fuzz(random -> {
            Message message = message(request, damaged(request.target(), random), Map.of());
            verified(message);
            assertThat(message).isEqualTo(original);
        });
    }

    @Test
    void xml() {
        String document =
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<CompleteMultipartUpload xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">"
                        + "<Part><ETag>&quot;a&quot;</ETag><PartNumber>1</PartNumber></Part>"
                        + "<Part><ChecksumCRC32>AAAAAA==</ChecksumCRC32><ETag><![CDATA[b]]></ETag><PartNumber>2</PartNumber></Part></CompleteMultipartUpload>";
        Message message = Message.of("POST", "/bucket/f", "", Map.of());
        assertThat(new CompletionRequest(message, ("\uFEFF" + document).getBytes(UTF_8)).identity())
                .isEqualTo(Secrets.digest("1 \"a\"", "2 b"));

        fuzz(random -> {
            String text = damaged(document, random);
            new CompletionRequest(message, text.getBytes(ISO_8859_1));
            assertThat(text).doesNotContain("<!DOCTYPE");
        });
    }
}

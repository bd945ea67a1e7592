package io.fencegate.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.internal.Secrets;
import java.net.URLEncoder;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Verifies the signature of a request, and then the chain of signatures on its chunks. */
final class SignatureV4 {
    static final String CONTENT_SHA256 = "x-amz-content-sha256";
    static final String UNSIGNED_PAYLOAD = "UNSIGNED-PAYLOAD";

    private static final String EMPTY_SHA256 = Secrets.sha256Hex("");
    private static final Pattern SPACES = Pattern.compile("[ \\t]+");

    private final Authorization authorization;
    private final byte[] signingKey;
    private String previous;

    private SignatureV4(Authorization authorization, String secret) {
        this.authorization = authorization;
        byte[] key = ("AWS4" + secret).getBytes(UTF_8);
        for (String part : authorization.scope().split("/", -1)) {
            key = Secrets.hmac(key, part);
        }
        this.signingKey = key;
        this.previous = authorization.signature();
    }

    /** Fails unless the request was signed with this secret, with its Host and all of its {@code x-amz-} headers. */
    static SignatureV4 verify(Message message, Authorization authorization, String secret) {
        for (String name : message.headers().keySet()) {
            // The payload's hash is signed in a line of its own.
            boolean needed = name.equals("host")
                    || (name.startsWith(Message.AMZ) && (authorization.isPresigned() || !name.equals(CONTENT_SHA256)));
            if (needed && !authorization.signedHeaders().contains(name)) {
                throw S3Error.ACCESS_DENIED.because("The header %s is not signed.", name);
            }
        }
        SignatureV4 signer = new SignatureV4(authorization, secret);
        byte[] hash = ChecksumAlgorithm.SHA256
                .start()
                .digest(canonicalRequest(message, authorization).getBytes(ISO_8859_1));
        signer.require(authorization.signature(), "", HexFormat.of().formatHex(hash), "the request");
        return signer;
    }

    private static String canonicalRequest(Message message, Authorization authorization) {
        Map<String, String> sorted = new TreeMap<>();
        message.query().forEach((name, value) -> sorted.put(encode(name), encode(value)));
        sorted.remove("X-Amz-Signature");
        String headers = authorization.signedHeaders().stream()
                .map(name -> name + ":"
                        + SPACES.matcher(message.header(name).orElse("").trim()).replaceAll(" ") + "\n")
                .collect(Collectors.joining());
        String payload = authorization.isPresigned()
                ? message.parameter("X-Amz-Content-Sha256")
                        .or(() -> message.header(CONTENT_SHA256))
                        .orElse(UNSIGNED_PAYLOAD)
                : message.header(CONTENT_SHA256)
                        .orElseThrow(
                                () -> S3Error.INVALID_REQUEST.because("The header %s is missing.", CONTENT_SHA256));
        return String.join(
                "\n",
                message.method(),
                encode(message.path()).replace("%2F", "/"),
                sorted.entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .collect(Collectors.joining("&")),
                headers,
                String.join(";", authorization.signedHeaders()),
                payload);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8)
                .replace("+", "%20")
                .replace("*", "%2A")
                .replace("%7E", "~");
    }

    void verifyChunk(String signature, byte[] sha256) {
        require(
                signature,
                "-PAYLOAD",
                previous + "\n" + EMPTY_SHA256 + "\n" + HexFormat.of().formatHex(sha256),
                "a chunk");
        previous = signature;
    }

    /** The trailers are lines of {@code name:value}, each with its line feed. */
    void verifyTrailers(String signature, String trailers) {
        require(signature, "-TRAILER", previous + "\n" + Secrets.sha256Hex(trailers), "the trailer");
    }

    private void require(String signature, String kind, String signed, String what) {
        String text =
                String.join("\n", Authorization.ALGORITHM + kind, authorization.time(), authorization.scope(), signed);
        String expected = HexFormat.of().formatHex(Secrets.hmac(signingKey, text));
        if (!MessageDigest.isEqual(expected.getBytes(UTF_8), signature.getBytes(UTF_8))) {
            throw S3Error.SIGNATURE_DOES_NOT_MATCH.because(
                    "The signature of %s is wrong. Nothing was written. Check the secret key, and that no proxy changes the request or its Host.",
                    what);
        }
    }
}

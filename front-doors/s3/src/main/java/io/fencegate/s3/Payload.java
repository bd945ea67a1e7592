package io.fencegate.s3;

import io.fencegate.internal.BulkInputStream;
import io.fencegate.internal.Lazy;
import io.fencegate.protocol.Limits;
import io.fencegate.storage.Body;
import io.fencegate.storage.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The bytes of a request. They fail at their end, and so before any commit, unless they match all that the request says of them. */
final class Payload extends BulkInputStream {
    private static final String DECODED_LENGTH = "x-amz-decoded-content-length";

    private final InputStream bytes;
    private final long length;
    private final long limit;
    private final List<MessageDigest> digests = new ArrayList<>();
    private final List<Runnable> checks = new ArrayList<>();
    private final MessageDigest md5 = Digests.newMd5();
    private final Supplier<byte[]> md5Value = Lazy.of(md5::digest);
    private @Nullable ContentChecksum checksum;
    private long count;
    private boolean verified;

    /** Bytes that must have this length, unless it is -1, and may not pass the limit. */
    Payload(InputStream bytes, long length, long limit) {
        this.bytes = bytes;
        this.length = length;
        this.limit = limit;
        digests.add(md5);
        requireWithinLimit(length);
    }

    /** Decodes the body as its headers say, and checks its signed hash and its Content-MD5. */
    static Payload of(Message message, SignatureV4 signer, Body body, long limit) {
        String form = message.header(SignatureV4.CONTENT_SHA256).orElse(SignatureV4.UNSIGNED_PAYLOAD);
        Payload payload = switch (form) {
            case "STREAMING-AWS4-HMAC-SHA256-PAYLOAD", "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER" ->
                chunked(message, new ChunkDecoder(body.open(), signer), limit);
            case "STREAMING-UNSIGNED-PAYLOAD-TRAILER" -> chunked(message, new ChunkDecoder(body.open(), null), limit);
            default -> plain(message, form, body, limit);
        };
        message.header("content-md5").ifPresent(payload::expectMd5);
        return payload;
    }

    private static Payload chunked(Message message, ChunkDecoder decoder, long limit) {
        String length = message.header(DECODED_LENGTH)
                .orElseThrow(() -> S3Error.MISSING_CONTENT_LENGTH.because("A chunked body needs %s.", DECODED_LENGTH));
        Payload payload = new Payload(decoder, Message.number(DECODED_LENGTH, length), limit);
        Set<String> announced = trailer(message).map(Set::of).orElse(Set.of());
        payload.checks.add(() -> {
            if (!decoder.trailers().keySet().equals(announced)) {
                throw S3Error.MALFORMED_TRAILER_ERROR.because(
                        "The trailers are not those that x-amz-trailer names. Nothing was written.");
            }
        });
        return payload;
    }

    private static Optional<String> trailer(Message message) {
        return message.header("x-amz-trailer").map(name -> name.strip().toLowerCase(Locale.ROOT));
    }

    private static Payload plain(Message message, String form, Body body, long limit) {
        // Stored as it is, a chunked body would have its framing in it.
        if (trailer(message).isPresent() || message.header(DECODED_LENGTH).isPresent()) {
            throw S3Error.INVALID_REQUEST.because(
                    "A chunked body needs one of the STREAMING values in %s.", SignatureV4.CONTENT_SHA256);
        }
        Payload payload = new Payload(body.open(), body.length(), limit);
        if (form.matches("[0-9A-Fa-f]{64}")) {
            MessageDigest sha256 = ChecksumAlgorithm.SHA256.start();
            payload.digests.add(sha256);
            payload.expect(
                    sha256::digest,
                    HexFormat.of().parseHex(form),
                    S3Error.X_AMZ_CONTENT_SHA256_MISMATCH,
                    SignatureV4.CONTENT_SHA256);
        } else if (!form.equals(SignatureV4.UNSIGNED_PAYLOAD)) {
            throw S3Error.INVALID_ARGUMENT.because(
                    "%s must be a SHA-256 in hex, UNSIGNED-PAYLOAD, or a STREAMING value of Signature V4.",
                    SignatureV4.CONTENT_SHA256);
        }
        return payload;
    }

    private void expectMd5(String base64) {
        if (!base64.matches("[A-Za-z0-9+/]{22}==")) {
            throw S3Error.INVALID_DIGEST.because("Content-MD5 must hold the MD5 of the body in base64.");
        }
        expect(md5Value, Base64.getDecoder().decode(base64), S3Error.BAD_DIGEST, "Content-MD5");
    }

    private void expect(Supplier<byte[]> digest, byte[] expected, S3Error error, String header) {
        checks.add(() -> {
            if (!MessageDigest.isEqual(digest.get(), expected)) {
                throw error.because("The body does not match its %s. Nothing was written.", header);
            }
        });
    }

    /**
     * Also checks the checksum that the request has in a header or a trailer.
     *
     * @param required the algorithm of the upload that this is a part of, if it has one. It is computed even if none is sent.
     */
    Payload withChecksum(Message message, Optional<ChecksumAlgorithm> required) {
        Optional<ContentChecksum> inHeader = ContentChecksum.sentWith(message);
        Optional<ChecksumAlgorithm> inTrailer =
                trailer(message).map(name -> ChecksumAlgorithm.named(name.replaceFirst("^x-amz-checksum-", "")));
        List<ChecksumAlgorithm> named = Stream.of(required, inHeader.map(ContentChecksum::algorithm), inTrailer)
                .flatMap(Optional::stream)
                .distinct()
                .toList();
        if (named.size() > 1) {
            throw S3Error.INVALID_REQUEST.because(
                    "A body, and the upload that it belongs to, may have only one checksum algorithm, not %s.", named);
        }
        if (inHeader.isEmpty()
                && inTrailer.isEmpty()
                && message.header("x-amz-sdk-checksum-algorithm").isPresent()) {
            throw S3Error.INVALID_REQUEST.because(
                    "The request names a checksum algorithm, but has no checksum in a header or a trailer.");
        }
        for (ChecksumAlgorithm algorithm : named) {
            MessageDigest digest = algorithm.start();
            digests.add(digest);
            checks.add(() -> {
                ContentChecksum actual = ContentChecksum.of(algorithm, digest.digest());
                inHeader.map(ContentChecksum::base64).ifPresent(actual::require);
                if (bytes instanceof ChunkDecoder decoder) {
                    decoder.trailers().values().forEach(actual::require);
                }
                checksum = actual;
            });
        }
        return this;
    }

    /** Known once the bytes have ended. */
    Optional<ContentChecksum> checksum() {
        return Optional.ofNullable(checksum);
    }

    /** Known once the bytes have ended. */
    String md5() {
        return HexFormat.of().formatHex(md5Value.get());
    }

    /** Known once the bytes have ended. */
    Digests digests() {
        return Digests.of(md5(), checksum().map(ContentChecksum::kept).orElse(null));
    }

    /** A small body is read and checked at once, before its request touches a lease or a store. */
    Body body() {
        Body streamed = new Body.Streamed(this, length);
        return length >= 0 && length <= Limits.SMALL_BODY_BYTES
                ? new Body.Bytes(streamed.readUpTo((int) length + 1))
                : streamed;
    }

    @Override
    public int read(byte[] buffer, int offset, int wanted) throws IOException {
        int read = verified ? -1 : bytes.read(buffer, offset, wanted);
        count += Math.max(0, read);
        if (length >= 0 && (read < 0 ? count != length : count > length)) {
            throw S3Error.INCOMPLETE_BODY.because(
                    "The body does not have the %d bytes that its request names. Nothing was written.", length);
        }
        requireWithinLimit(count);
        if (read >= 0) {
            digests.forEach(digest -> digest.update(buffer, offset, read));
        } else if (!verified) {
            checks.forEach(Runnable::run);
            verified = true;
        }
        return read;
    }

    private void requireWithinLimit(long size) {
        if (size > limit) {
            throw (limit == XmlElement.MAX_BYTES ? S3Error.MAX_MESSAGE_LENGTH_EXCEEDED : S3Error.ENTITY_TOO_LARGE)
                    .because("This body may have at most %d bytes.", limit);
        }
    }
}

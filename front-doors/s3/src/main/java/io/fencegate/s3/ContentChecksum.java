package io.fencegate.s3;

import io.fencegate.gateway.multipart.UploadedPart;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The checksum of a body, of a part or of a whole upload. */
record ContentChecksum(ChecksumAlgorithm algorithm, String base64) {
    static ContentChecksum of(ChecksumAlgorithm algorithm, byte[] value) {
        return new ContentChecksum(algorithm, Base64.getEncoder().encodeToString(value));
    }

    /** The one in the request's headers. */
    static Optional<ContentChecksum> sentWith(Message message) {
        List<ContentChecksum> sent = Stream.of(ChecksumAlgorithm.values())
                .flatMap(algorithm ->
                        message.header(algorithm.header()).map(value -> new ContentChecksum(algorithm, value)).stream())
                .toList();
        if (sent.size() > 1) {
            throw S3Error.INVALID_REQUEST.because("A request may have only one x-amz-checksum header.");
        }
        return sent.stream().findFirst();
    }

    /** The one that was {@linkplain #stored stored} with a part. */
    static Optional<ContentChecksum> of(UploadedPart part) {
        String[] stored = part.checksum().split("-", 2);
        return stored.length < 2
                ? Optional.empty()
                : Optional.of(
                        of(ChecksumAlgorithm.named(stored[0]), HexFormat.of().parseHex(stored[1])));
    }

    String stored() {
        return algorithm + "-" + HexFormat.of().formatHex(bytes());
    }

    /** Only for a checksum that the gateway has computed. */
    byte[] bytes() {
        return Base64.getDecoder().decode(base64);
    }

    /** Fails unless the sender has said the same. */
    void require(String claimed) {
        if (!claimed.strip().equals(base64)) {
            throw S3Error.BAD_DIGEST.because(
                    "The bytes do not match their %s. Nothing was written.", algorithm.header());
        }
    }
}

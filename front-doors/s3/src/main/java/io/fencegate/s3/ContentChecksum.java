package io.fencegate.s3;

import io.fencegate.storage.Digests;
import io.fencegate.web.Reply;
import java.util.Base64;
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

    /** The one that is kept with a file or a part. */
    static Optional<ContentChecksum> of(Digests digests) {
        return Optional.ofNullable(digests.checksum())
                .map(kept -> new ContentChecksum(ChecksumAlgorithm.named(kept.algorithm()), kept.value()));
    }

    /** Whether a parameter of a presigned URL says nothing. The JavaScript SDK signs the checksum of no bytes, for lack of the body. */
    static boolean isPlaceholder(String name, String value) {
        return name.equals("x-amz-sdk-checksum-algorithm")
                || Stream.of(ChecksumAlgorithm.values())
                        .anyMatch(algorithm -> algorithm.header().equals(name)
                                && of(algorithm, algorithm.start().digest())
                                        .base64
                                        .equals(value));
    }

    Digests.Checksum kept() {
        return new Digests.Checksum(algorithm.name(), base64);
    }

    String type() {
        return kept().ofWholeFile() ? UploadChecksum.FULL_OBJECT : UploadChecksum.COMPOSITE;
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

    XmlWriter addTo(XmlWriter xml) {
        return xml.add(algorithm.element(), base64).add("ChecksumType", type());
    }

    Reply addTo(Reply reply) {
        return reply.header(algorithm.header(), base64).header("x-amz-checksum-type", type());
    }
}

package io.fencegate.s3;

import io.fencegate.gateway.multipart.MultipartUpload;
import io.fencegate.gateway.multipart.MultipartUploads;
import io.fencegate.gateway.multipart.UploadedPart;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Digests;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts that a CompleteMultipartUpload names, and what it says of them. */
final class CompletionRequest {
    static final int MAX_PARTS = 10_000;

    private static final long MIN_PART_BYTES = 5L << 20;
    private static final Set<String> OF_PART = Stream.concat(
                    Stream.of("PartNumber", "ETag"),
                    Stream.of(ChecksumAlgorithm.values()).map(ChecksumAlgorithm::element))
            .collect(Collectors.toUnmodifiableSet());

    private record Named(long number, String etag, List<ContentChecksum> checksums) {}

    private final Message message;
    private final List<Named> named;

    CompletionRequest(Message message, byte[] body) {
        this.message = message;
        this.named = XmlElement.parse(body, "CompleteMultipartUpload").allowing(Set.of("Part")).all("Part").stream()
                .map(CompletionRequest::named)
                .toList();
        if (named.isEmpty()) {
            throw XmlElement.malformed("it names no part");
        }
        for (int i = 1; i < named.size(); i++) {
            if (named.get(i).number() <= named.get(i - 1).number()) {
                throw S3Error.INVALID_PART_ORDER.because(
                        "The parts must be named in the order of their numbers, and each once.");
            }
        }
    }

    private static Named named(XmlElement part) {
        part.allowing(OF_PART);
        List<ContentChecksum> checksums = Stream.of(ChecksumAlgorithm.values())
                .flatMap(algorithm -> part
                        .optional(algorithm.element())
                        .filter(value -> !value.isBlank())
                        .map(value -> new ContentChecksum(algorithm, value.strip()))
                        .stream())
                .toList();
        return new Named(Message.number("PartNumber", part.required("PartNumber")), part.required("ETag"), checksums);
    }

    /** The same for every request that names the same parts. */
    String identity() {
        return Secrets.digest(
                named.stream().map(part -> part.number() + " " + part.etag()).toArray(String[]::new));
    }

    /** The stored parts that it names. Fails unless they are all there, and are what it says. */
    MultipartUploads.Choice choose(MultipartUpload upload, List<UploadedPart> stored) {
        Map<Long, List<UploadedPart>> byNumber =
                stored.stream().collect(Collectors.groupingBy(part -> (long) part.number()));
        List<UploadedPart> parts = named.stream()
                .map(wanted -> byNumber.getOrDefault(wanted.number(), List.of()).stream()
                        .filter(part -> part.etag().equals(wanted.etag().strip().replace("\"", ""))
                                && ContentChecksum.of(part.digests()).stream()
                                        .toList()
                                        .containsAll(wanted.checksums()))
                        .reduce((older, newer) -> newer)
                        .orElseThrow(() -> S3Error.INVALID_PART.because(
                                "There is no part %d with that ETag and checksum.", wanted.number())))
                .toList();
        if (parts.subList(0, parts.size() - 1).stream().anyMatch(part -> part.size() < MIN_PART_BYTES)) {
            throw S3Error.ENTITY_TOO_SMALL.because("Each part but the last needs %d bytes or more.", MIN_PART_BYTES);
        }
        long size = parts.stream().mapToLong(UploadedPart::size).sum();
        if (message.header("x-amz-mp-object-size")
                .filter(sent -> Message.number("x-amz-mp-object-size", sent) != size)
                .isPresent()) {
            throw S3Error.INVALID_REQUEST.because(
                    "The parts have %d bytes, which is not the x-amz-mp-object-size.", size);
        }
        return new MultipartUploads.Choice(parts, verifiedChecksum(upload, parts));
    }

    private Digests.@Nullable Checksum verifiedChecksum(MultipartUpload upload, List<UploadedPart> parts) {
        Optional<ContentChecksum> claimed = ContentChecksum.sentWith(message);
        Optional<String> type = message.header("x-amz-checksum-type");
        UploadChecksum chosen = UploadChecksum.of(upload)
                .or(() -> claimed.map(sent -> UploadChecksum.of(sent.algorithm(), type)))
                .orElse(null);
        if (chosen == null) {
            return null;
        }
        if (claimed.filter(sent -> sent.algorithm() != chosen.algorithm()).isPresent()
                || type.filter(sent -> !sent.equalsIgnoreCase(chosen.type())).isPresent()) {
            throw S3Error.BAD_DIGEST.because(
                    "The upload was begun with the checksum %s. Nothing was written.", chosen.stored());
        }
        ContentChecksum actual = chosen.compute(parts);
        // A composite checksum is sent with or without the number of parts.
        claimed.map(sent -> chosen.fullObject() || sent.base64().contains("-")
                        ? sent.base64()
                        : sent.base64() + "-" + parts.size())
                .ifPresent(actual::require);

        return actual.kept();
    }
}

package io.fencegate.s3;

import io.fencegate.gateway.multipart.MultipartUpload;
import io.fencegate.gateway.multipart.UploadedPart;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * How the checksum of a whole upload follows from those of its parts.
 *
 * @param fullObject whether it is the CRC of all bytes. Otherwise it is <i>composite</i>: the checksum of the parts' checksums.
 */
record UploadChecksum(ChecksumAlgorithm algorithm, boolean fullObject) {
    static final String FULL_OBJECT = "FULL_OBJECT";
    static final String COMPOSITE = "COMPOSITE";

    /** The type is that of {@code x-amz-checksum-type}. */
    static UploadChecksum of(ChecksumAlgorithm algorithm, Optional<String> type) {
        String chosen = type.orElse(algorithm == ChecksumAlgorithm.CRC64NVME ? FULL_OBJECT : COMPOSITE)
                .toUpperCase(Locale.ROOT);
        if (!chosen.equals(COMPOSITE) && !(chosen.equals(FULL_OBJECT) && algorithm.isCrc())) {
            throw S3Error.INVALID_REQUEST.because(
                    "x-amz-checksum-type is %s, or for a CRC %s.", COMPOSITE, FULL_OBJECT);
        }
        return new UploadChecksum(algorithm, chosen.equals(FULL_OBJECT));
    }

    /** The one that was {@linkplain #stored stored} with the upload. */
    static Optional<UploadChecksum> of(MultipartUpload upload) {
        String[] stored = upload.checksum().split(" ", 2);
        return stored.length < 2
                ? Optional.empty()
                : Optional.of(of(ChecksumAlgorithm.named(stored[0]), Optional.of(stored[1])));
    }

    String stored() {
        return algorithm + " " + type();
    }

    String type() {
        return fullObject ? FULL_OBJECT : COMPOSITE;
    }

    ContentChecksum compute(List<UploadedPart> parts) {
        MessageDigest composite = algorithm.start();
        byte[] whole = algorithm.start().digest();
        for (UploadedPart part : parts) {
            byte[] own = ContentChecksum.of(part.digests())
                    .filter(checksum -> checksum.algorithm() == algorithm)
                    .orElseThrow(() -> S3Error.INVALID_REQUEST.because(
                            "Part %d has no %s, so that of the whole cannot be checked. Name the algorithm when the upload begins.",
                            part.number(), algorithm))
                    .bytes();
            composite.update(own);
            whole = fullObject ? algorithm.combine(whole, own, part.size()) : whole;
        }
        return fullObject
                ? ContentChecksum.of(algorithm, whole)
                : new ContentChecksum(
                        algorithm, Base64.getEncoder().encodeToString(composite.digest()) + "-" + parts.size());
    }
}

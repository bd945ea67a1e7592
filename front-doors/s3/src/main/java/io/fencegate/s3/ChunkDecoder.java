package io.fencegate.s3;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.internal.BulkInputStream;
import io.fencegate.protocol.ProblemException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decodes an {@code aws-chunked} body. A chunk's bytes are passed on before its signature is checked, so that no chunk is
 * kept in memory. That is safe, because nothing is committed unless this stream has reached its end.
 */
final class ChunkDecoder extends BulkInputStream {
    private static final Pattern HEADER = Pattern.compile("([0-9A-Fa-f]{1,15})(?:;chunk-signature=(\\w*))?");
    private static final String TRAILER_SIGNATURE = "x-amz-trailer-signature";
    private static final int LINE_CHARS = 256;
    private static final int TRAILER_LINES = 8;

    private final InputStream encoded;
    private final @Nullable SignatureV4 signer;
    private final MessageDigest chunkHash = ChecksumAlgorithm.SHA256.start();
    private final Map<String, String> trailers = new TreeMap<>();
    private String signature = "";
    private long left;
    private boolean ended;

    /** The signer is null for unsigned chunks. */
    ChunkDecoder(InputStream encoded, @Nullable SignatureV4 signer) {
        this.encoded = new BufferedInputStream(encoded, 1024);
        this.signer = signer;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (left == 0 && !ended) {
            beginChunk();
        }
        if (ended) {
            return -1;
        }
        int count = encoded.read(buffer, offset, (int) Math.min(length, left));
        if (count < 0) {
            throw incomplete("it ends inside a chunk");
        }
        if (signer != null) {
            chunkHash.update(buffer, offset, count);
        }
        left -= count;
        if (left == 0) {
            if (!"".equals(line())) {
                throw incomplete("a chunk does not end where its size says");
            }
            verifyChunk();
        }
        return count;
    }

    private void beginChunk() throws IOException {
        Matcher header = HEADER.matcher(requireNonNullElse(line(), ""));
        if (!header.matches()) {
            throw incomplete("a chunk does not start with its size");
        }
        left = Long.parseLong(header.group(1), 16);
        signature = requireNonNullElse(header.group(2), "");
        if (left == 0) {
            verifyChunk();
            readTrailers();
            ended = true;
        }
    }

    private void verifyChunk() {
        if (signer != null) {
            signer.verifyChunk(signature, chunkHash.digest());
        }
    }

    /** Clients differ in the empty lines around their trailers. */
    private void readTrailers() throws IOException {
        int count = 0;
        for (String line; (line = line()) != null; ) {
            String[] field = line.split(":", 2);
            if (++count > TRAILER_LINES
                    || (!line.isEmpty()
                            && (field.length < 2
                                    || trailers.put(field[0].toLowerCase(Locale.ROOT), field[1].strip()) != null))) {
                throw S3Error.MALFORMED_TRAILER_ERROR.because(
                        "Only a few trailers may follow the last chunk. Nothing was written.");
            }
        }
        String trailerSignature = trailers.remove(TRAILER_SIGNATURE);
        if (signer != null && (trailerSignature != null || !trailers.isEmpty())) {
            signer.verifyTrailers(
                    requireNonNullElse(trailerSignature, ""),
                    trailers.entrySet().stream()
                            .map(field -> field.getKey() + ":" + field.getValue() + "\n")
                            .collect(Collectors.joining()));
        }
    }

    /** Null at the end of the body. */
    private @Nullable String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next; (next = encoded.read()) != '\n'; line.append((char) next)) {
            if (next < 0 && line.isEmpty()) {
                return null;
            }
            if (next < 0 || line.length() == LINE_CHARS) {
                throw incomplete("a line of its framing does not end");
            }
        }
        return line.toString().stripTrailing();
    }

    /** Complete once the stream has ended. */
    Map<String, String> trailers() {
        return trailers;
    }

    private static ProblemException incomplete(String why) {
        return S3Error.INCOMPLETE_BODY.because("The chunked body is broken: %s. Nothing was written.", why);
    }
}

package io.fencegate.s3;

import io.fencegate.protocol.internal.Secrets;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** The algorithms of the {@code x-amz-checksum-*} headers. */
enum ChecksumAlgorithm {
    CRC32(4, 0xedb88320L),
    CRC32C(4, 0x82f63b78L),
    CRC64NVME(8, Crc64Nvme.POLYNOMIAL),
    SHA1(20, 0),
    SHA256(32, 0);

    private final int bytes;

    /** That of a CRC, with its bits reversed. */
    private final long polynomial;

    ChecksumAlgorithm(int bytes, long polynomial) {
        this.bytes = bytes;
        this.polynomial = polynomial;
    }

    static ChecksumAlgorithm named(String name) {
        return Stream.of(values())
                .filter(known -> known.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> S3Error.NOT_IMPLEMENTED.because(
                        "Fencegate has no checksum '%s'. It has %s.", name, List.of(values())));
    }

    String header() {
        return "x-amz-checksum-" + name().toLowerCase(Locale.ROOT);
    }

    String element() {
        return "Checksum" + name();
    }

    boolean isCrc() {
        return polynomial != 0;
    }

    MessageDigest start() {
        return switch (this) {
            case CRC32 -> new Crc(new java.util.zip.CRC32(), this);
            case CRC32C -> new Crc(new java.util.zip.CRC32C(), this);
            case CRC64NVME -> new Crc(new Crc64Nvme(), this);
            case SHA1 -> Secrets.algorithm("SHA-1");
            case SHA256 -> Secrets.algorithm("SHA-256");
        };
    }

    /** The CRC of two runs of bytes in a row: that of the first, moved on by as many zeros as the second has bytes, plus the second's. */
    byte[] combine(byte[] first, byte[] second, long secondLength) {
        long moved = new BigInteger(1, first).longValue();
        long power = 1L << (8 * bytes - 9);
        for (long left = secondLength; left > 0; left >>>= 1, power = multiply(power, power)) {
            if ((left & 1) != 0) {
                moved = multiply(moved, power);
            }
        }
        return toBytes(moved ^ new BigInteger(1, second).longValue());
    }

    /** Multiplies two polynomials modulo the CRC's own. The highest bit stands for 1, and the next for x. */
    private long multiply(long left, long right) {
        long product = 0;
        long shifted = right;
        for (int bit = 8 * bytes - 1; bit >= 0; bit--) {
            product ^= -((left >>> bit) & 1) & shifted;
            shifted = (shifted >>> 1) ^ (-(shifted & 1) & polynomial);
        }
        return product;
    }

    private byte[] toBytes(long crc) {
        return Arrays.copyOfRange(ByteBuffer.allocate(8).putLong(crc).array(), 8 - bytes, 8);
    }

    private static final class Crc extends MessageDigest {
        private final Checksum checksum;
        private final ChecksumAlgorithm algorithm;

        Crc(Checksum checksum, ChecksumAlgorithm algorithm) {
            super(algorithm.name());
            this.checksum = checksum;
            this.algorithm = algorithm;
        }

        @Override
        protected void engineUpdate(byte input) {
            checksum.update(input);
        }

        @Override
        protected void engineUpdate(byte[] input, int offset, int length) {
            checksum.update(input, offset, length);
        }

        @Override
        protected byte[] engineDigest() {
            return algorithm.toBytes(checksum.getValue());
        }

        @Override
        protected void engineReset() {
            checksum.reset();
        }
    }
}

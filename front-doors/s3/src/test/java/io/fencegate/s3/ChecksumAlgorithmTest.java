package io.fencegate.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChecksumAlgorithmTest {
    @ParameterizedTest
    @EnumSource(names = {"CRC32", "CRC32C", "CRC64NVME"})
    void theCrcOfAWholeFollowsFromThoseOfItsParts(ChecksumAlgorithm algorithm) {
        byte[] bytes = new byte[70_001];
        new Random(1).nextBytes(bytes);
        MessageDigest byteByByte = algorithm.start();
        for (byte next : bytes) {
            byteByByte.update(next);
        }
        byte[] whole = byteByByte.digest();

        for (int cut : List.of(0, 1, 7, 8, 9, 4096, 70_000, 70_001)) {
            byte[] first = algorithm.start().digest(Arrays.copyOf(bytes, cut));
            byte[] second = algorithm.start().digest(Arrays.copyOfRange(bytes, cut, bytes.length));
            assertThat(algorithm.combine(first, second, bytes.length - cut))
                    .as("cut at %d", cut)
                    .isEqualTo(whole);
        }
    }

    /** The check value of the CRC catalogue. */
    @Test
    void crc64NvmeIsTheStandardOne() {
        assertThat(ChecksumAlgorithm.CRC64NVME.start().digest("123456789".getBytes(UTF_8)))
                .asHexString()
                .isEqualTo("AE8B14860A799888");
    }
}

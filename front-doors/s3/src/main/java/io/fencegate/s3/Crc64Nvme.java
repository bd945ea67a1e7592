package io.fencegate.s3;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.zip.Checksum;

/** CRC-64/NVME, eight bytes at a time. */
final class Crc64Nvme implements Checksum {
    /** With its bits reversed. */
    static final long POLYNOMIAL = 0x9a6c9329ac4bc9b5L;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** The entry {@code 256 * n + b} is the effect of the byte {@code b}, followed by {@code n} zeros. */
    private static final long[] TABLE = table();

    private long crc = -1;

    private static long[] table() {
        long[] table = new long[8 * 256];
        for (int i = 0; i < table.length; i++) {
            long value = i < 256 ? i : table[i - 256];
            for (int bit = 0; bit < 8; bit++) {
                value = (value >>> 1) ^ (-(value & 1) & POLYNOMIAL);
            }
            table[i] = value;
        }
        return table;
    }

    @Override
    public void update(int b) {
        crc = TABLE[(int) (crc ^ b) & 0xff] ^ (crc >>> 8);
    }

    @Override
    public void update(byte[] bytes, int offset, int length) {
        int at = offset;
        long value = crc;
        for (; at + 8 <= offset + length; at += 8) {
            long word = value ^ (long) LONGS.get(bytes, at);
            value = 0;
            for (int i = 0; i < 8; i++) {
                value ^= TABLE[256 * (7 - i) + ((int) (word >>> (8 * i)) & 0xff)];
            }
        }
        crc = value;
        for (; at < offset + length; at++) {
            update(bytes[at]);
        }
    }

    @Override
    public long getValue() {
        return ~crc;
    }

    @Override
    public void reset() {
        crc = -1;
    }
}

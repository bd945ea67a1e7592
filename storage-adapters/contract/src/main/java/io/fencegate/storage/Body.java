package io.fencegate.storage;

import java.io.ByteArrayInputStream;
import java.io.InputStream;

/** The bytes of a write. */
public sealed interface Body {
    /** A stream that fails with a {@code ProblemException} if the bytes do not arrive whole. */
    InputStream open();

    /** Bytes in memory, which can be read again. */
    final class Bytes implements Body {
        private final byte[] bytes;

        public Bytes(byte[] bytes) {
            this.bytes = bytes;
        }

        public byte[] bytes() {
            return bytes;
        }

        @Override
        public InputStream open() {
            return new ByteArrayInputStream(bytes);
        }
    }

    /** Bytes that are still arriving, and can be read once. The length is -1 if it is not known. */
    record Streamed(InputStream open, long length) implements Body {}
}

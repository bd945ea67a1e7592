package io.fencegate.client;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A whole file, in memory. */
public final class FileContent {
    private final FileVersion version;
    private final byte[] bytes;

    FileContent(FileVersion version, byte[] bytes) {
        this.version = version;
        this.bytes = bytes;
    }

    /** The ETag and attributes of these very bytes. */
    public FileVersion version() {
        return version;
    }

    /** The bytes as they are stored. The array is not copied. */
    public byte[] bytes() {
        return bytes;
    }

    /** The bytes as UTF-8. */
    public String text() {
        return new String(bytes, UTF_8);
    }
}

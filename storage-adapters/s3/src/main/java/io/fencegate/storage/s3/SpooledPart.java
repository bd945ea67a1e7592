package io.fencegate.storage.s3;

import io.fencegate.storage.Span;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.Base64;

/** A part in a temporary file, so that uploads cost no heap. The file has no name once open, so a crash leaves none. */
final class SpooledPart implements Part {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final FileChannel file;
    private final long size;
    private final String md5;

    private SpooledPart(FileChannel file, long size, String md5) {
        this.file = file;
        this.size = size;
        this.md5 = md5;
    }

    /** Reads {@code limit} bytes, or what is left. */
    static SpooledPart read(InputStream body, long limit) throws IOException {
        FileChannel file = FileChannel.open(
                Files.createTempFile("fencegate-part", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        try {
            MessageDigest md5 = Part.newMd5();
            InputStream source = new Span(0, limit).limit(body);
            OutputStream out = Channels.newOutputStream(file);
            byte[] buffer = new byte[BUFFER_BYTES];
            for (int count; (count = source.readNBytes(buffer, 0, buffer.length)) > 0; ) {
                md5.update(buffer, 0, count);
                out.write(buffer, 0, count);
            }
            return new SpooledPart(file, file.size(), Base64.getEncoder().encodeToString(md5.digest()));
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    @Override
    public InputStream open() {
        InputStream fromStart = new InputStream() {
            private long position;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int count = file.read(ByteBuffer.wrap(buffer, offset, length), position);
                position += Math.max(count, 0);
                return count;
            }
        };
        return new BufferedInputStream(fromStart, BUFFER_BYTES);
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public String md5() {
        return md5;
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

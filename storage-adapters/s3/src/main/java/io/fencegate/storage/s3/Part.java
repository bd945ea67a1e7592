package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.fencegate.internal.BulkInputStream;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.Body;
import io.fencegate.storage.Span;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.checksums.DefaultChecksumAlgorithm;
import software.amazon.awssdk.checksums.SdkChecksum;
import software.amazon.awssdk.checksums.spi.ChecksumAlgorithm;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.utils.BinaryUtils;
import software.amazon.awssdk.utils.IoUtils;

/**
 * One part of an upload, which can be read again for signing and for retries.
 *
 * @param checksum in base64, as S3's headers want it
 * @param spool the temporary file that holds the bytes, if there is one
 */
record Part(
        ContentStreamProvider content,
        long size,
        String checksum,
        @Nullable FileChannel spool) implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 * 1024;

    static Part of(byte[] bytes) {
        return of(bytes, DefaultChecksumAlgorithm.MD5);
    }

    private static Part of(byte[] bytes, ChecksumAlgorithm algorithm) {
        SdkChecksum checksum = SdkChecksum.forAlgorithm(algorithm);
        checksum.update(bytes);
        return new Part(
                () -> new ByteArrayInputStream(bytes),
                bytes.length,
                BinaryUtils.toBase64(checksum.getChecksumBytes()),
                null);
    }

    /**
     * Reads {@code limit} bytes, or what is left, into a temporary file, so that uploads cost no heap. The file has no
     * name once it is open, so a crash leaves none behind.
     */
    static Part spool(InputStream body, long limit, ChecksumAlgorithm algorithm) {
        try {
            return spooled(body, limit, SdkChecksum.forAlgorithm(algorithm));
        } catch (IOException e) {
            throw UNAVAILABLE
                    .because("Cannot spool the upload to the temporary folder: %s", Text.rootMessage(e))
                    .causedBy(e);
        }
    }

    /** All of the body as one part. */
    static Part whole(Body body, ChecksumAlgorithm algorithm) {
        return body instanceof Body.Bytes bytes
                ? of(bytes.bytes(), algorithm)
                : spool(body.open(), Long.MAX_VALUE, algorithm);
    }

    RequestBody requestBody() {
        return RequestBody.fromContentProvider(content, size, ContentHeader.DEFAULT_TYPE);
    }

    private static Part spooled(InputStream body, long limit, SdkChecksum checksum) throws IOException {
        FileChannel file = FileChannel.open(Files.createTempFile("fencegate-part", null), READ, WRITE, DELETE_ON_CLOSE);
        try {

            InputStream source = new Span(0, limit).limit(body);
            OutputStream out = Channels.newOutputStream(file);
            byte[] buffer = new byte[BUFFER_BYTES];
            for (int count; (count = source.readNBytes(buffer, 0, buffer.length)) > 0; ) {
                checksum.update(buffer, 0, count);
                out.write(buffer, 0, count);
            }
            String digest = BinaryUtils.toBase64(checksum.getChecksumBytes());
            return new Part(() -> new BufferedInputStream(fromStart(file), BUFFER_BYTES), file.size(), digest, file);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private static InputStream fromStart(FileChannel file) {
        return new BulkInputStream() {
            private long position;

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int count = file.read(ByteBuffer.wrap(buffer, offset, length), position);
                position += Math.max(count, 0);
                return count;
            }
        };
    }

    @Override
    public void close() {
        IoUtils.closeQuietly(spool, null);
    }
}

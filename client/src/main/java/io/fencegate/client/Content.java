package io.fencegate.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What to write: bytes, a local file or a stream, and perhaps its Content-Type and Content-Encoding. */
public final class Content {
    /** Opens the bytes, once for each attempt. */
    @FunctionalInterface
    public interface Source {
        InputStream open() throws IOException;
    }

    final byte @Nullable [] bytes;
    final Source source;
    final long length;
    final boolean repeatable;
    final @Nullable String type;
    final @Nullable String encoding;

    private Content(
            byte @Nullable [] bytes,
            Source source,
            long length,
            boolean repeatable,
            @Nullable String type,
            @Nullable String encoding) {
        this.bytes = bytes;
        this.source = source;
        this.length = length;
        this.repeatable = repeatable;
        this.type = type;
        this.encoding = encoding;
    }

    public static Content of(byte[] bytes) {
        return new Content(bytes, () -> new ByteArrayInputStream(bytes), bytes.length, true, null, null);
    }

    /** The text in UTF-8. */
    public static Content of(String text) {
        return of(text.getBytes(UTF_8));
    }

    /** A regular file, streamed. */
    public static Content of(Path file) {
        try {
            return of(() -> Files.newInputStream(file), Files.size(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Bytes that can be opened again for a retry. The length is -1 if it is not known. */
    public static Content of(Source source, long length) {
        return new Content(null, source, length, true, null, null);
    }

    /** A stream, which is closed afterwards. Once any of it has been read, the write cannot be retried. */
    public static Content of(InputStream stream) {
        return new Content(null, () -> stream, -1, false, null, null);
    }

    /** Without this, a write keeps the type of the file that it replaces. */
    public Content withType(String contentType) {
        return new Content(bytes, source, length, repeatable, contentType, encoding);
    }

    public Content withEncoding(@Nullable String contentEncoding) {
        return new Content(bytes, source, length, repeatable, type, contentEncoding);
    }

    /** With the type and encoding of that file. */
    public Content like(FileVersion file) {
        return withType(file.contentType()).withEncoding(file.contentEncoding());
    }
}

package io.fencegate.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.internal.http.Call;
import io.fencegate.internal.http.Upload;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.EditGroup;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.internal.HeaderText;
import io.fencegate.protocol.internal.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What to write: bytes, a local file or a stream, and perhaps attributes to store with it. A write keeps
 * those attributes of the old file that it does not set, except the Content-Encoding. An empty value removes one.
 *
 * <p>Headers hold only ASCII, so other text is stored encoded: a parameter such as a download name as RFC 8187 says, which
 * browsers read, and any other value as an encoded word of RFC 2047.
 */
public final class Content {
    /** Opens the bytes, once for each attempt. */
    @FunctionalInterface
    public interface Source {
        /**
         * Gives the bytes from their start. If this or the stream fails, the write fails with an {@link
         * UncheckedIOException}.
         */
        InputStream open() throws IOException;
    }

    /** So that a full group of edits fits into a request. */
    private static final int GROUPED_BYTES = 512;

    private final byte @Nullable [] bytes;
    private final Source source;
    private final long length;
    private final boolean repeatable;
    private final Map<String, String> headers;

    private Content(
            byte @Nullable [] bytes, Source source, long length, boolean repeatable, Map<String, String> headers) {
        this.bytes = bytes;
        this.source = source;
        this.length = length;
        this.repeatable = repeatable;
        this.headers = headers;
    }

    /** These bytes. They are not copied, so do not change them until the write has returned. */
    public static Content of(byte[] bytes) {
        return new Content(bytes, () -> new ByteArrayInputStream(bytes), bytes.length, true, Map.of());
    }

    /** The text in UTF-8. */
    public static Content of(String text) {
        return of(text.getBytes(UTF_8));
    }

    /**
     * A regular file, streamed. Of one that grows, such as a log, what is there now is written.
     *
     * @throws UncheckedIOException if the file cannot be found
     */
    public static Content of(Path file) {
        try {
            long size = Files.size(file);
            // Files under /proc have content, and a size of zero.
            return size == 0
                    ? of(() -> Files.newInputStream(file), -1)
                    : of(() -> new MeasuredStream(Files.newInputStream(file), size, true), size);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Bytes that can be opened again for a retry. The length is -1 if it is not known. */
    public static Content of(Source source, long length) {
        return new Content(
                null,
                length > 0 ? () -> new MeasuredStream(source.open(), length, false) : source,
                length,
                true,
                Map.of());
    }

    /** A stream, which is closed afterwards. Once any of it has been read, the write cannot be retried. */
    public static Content of(InputStream stream) {
        return new Content(null, () -> stream, -1, false, Map.of());
    }

    /** The same content, read through a wrapper that does not change it, such as one that shows progress. */
    public Content watchedBy(UnaryOperator<InputStream> wrapper) {
        return new Content(null, () -> wrapper.apply(source.open()), length, repeatable, headers);
    }

    /** In bytes, or -1 if it is not known. */
    public long length() {
        return length;
    }

    /**
     * The same content, with this Content-Type.
     *
     * @throws IllegalArgumentException if the text has a control character
     */
    public Content withType(String contentType) {
        return with(ContentHeader.TYPE.headerName(), contentType);
    }

    /**
     * The same content, with this Content-Encoding or, for null, none. The bytes are not compressed here.
     *
     * @throws IllegalArgumentException if the text is not printable ASCII
     */
    public Content withEncoding(@Nullable String contentEncoding) {
        if (contentEncoding != null && !contentEncoding.matches("\\p{ASCII}*")) {
            throw new IllegalArgumentException("Content-Encoding may hold only ASCII names, such as gzip");
        }
        return with(ContentHeader.ENCODING.headerName(), requireNonNullElse(contentEncoding, ""));
    }

    /**
     * The same content, with this Cache-Control.
     *
     * @throws IllegalArgumentException if the text has a control character
     */
    public Content withCacheControl(String cacheControl) {
        return with(ContentHeader.CACHE_CONTROL.headerName(), cacheControl);
    }

    /**
     * The same content, with this Content-Disposition.
     *
     * @throws IllegalArgumentException if the text has a control character
     */
    public Content withDisposition(String contentDisposition) {
        return with(ContentHeader.DISPOSITION.headerName(), contentDisposition);
    }

    /**
     * The same content, with this Content-Language.
     *
     * @throws IllegalArgumentException if the text has a control character
     */
    public Content withLanguage(String contentLanguage) {
        return with(ContentHeader.LANGUAGE.headerName(), contentLanguage);
    }

    /**
     * The same content, with one more entry of user metadata. The name is stored in lower case.
     *
     * @throws IllegalArgumentException if the name is not printable ASCII, or the value has a control character
     */
    public Content withMetadata(String name, String value) {
        return with(Headers.META_PREFIX + name.toLowerCase(Locale.ROOT), value);
    }

    /** Has the gateway refuse the write, with {@code bad-digest}, unless the bytes that it receives have this SHA-256. */
    public Content withSha256(byte[] digest) {
        return with("Content-Digest", "sha-256=:" + Base64.getEncoder().encodeToString(digest) + ":");
    }

    /** The JDK's HTTP client would send characters beyond ASCII as question marks. */
    private Content with(String header, String value) {
        if (!header.matches("[!-~]*")) {
            throw new IllegalArgumentException("The name " + header + " may hold only ASCII, without spaces");
        }
        if (!Text.isPlain(value)) {
            throw new IllegalArgumentException(header + " may not hold control characters or broken Unicode");
        }
        Map<String, String> all = new HashMap<>(headers);
        all.put(header, HeaderText.ascii(header, value));
        return new Content(bytes, source, length, repeatable, all);
    }

    /** With the type and encoding of that file. */
    public Content like(FileVersion file) {
        return withType(file.contentType()).withEncoding(file.contentEncoding());
    }

    /** As an edit in a shared request. Null unless it is small, in memory, and has no attribute but its type. */
    EditGroup.@Nullable GroupedEdit grouped(@Nullable String kind, String key, long mark) {
        String type = headers.get(ContentHeader.TYPE.headerName());
        return bytes == null || bytes.length > GROUPED_BYTES || headers.size() > (type == null ? 0 : 1)
                ? null
                : new EditGroup.GroupedEdit(kind, Base64.getEncoder().encodeToString(bytes), type, key, mark);
    }

    boolean isRepeatable() {
        return repeatable;
    }

    Call addTo(Call call) {
        headers.forEach(call::header);
        return bytes != null ? call.body(bytes) : call.body(new Upload(source::open, length, repeatable));
    }

    /** What an update writes in place of that file or, if there is none, as a new one. */
    static Content replacing(Optional<FileContent> old, byte[] bytes) {
        return old.map(file -> of(bytes).like(file.version())).orElse(of(bytes));
    }
}

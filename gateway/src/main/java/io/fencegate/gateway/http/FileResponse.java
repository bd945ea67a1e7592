package io.fencegate.gateway.http;

import static io.fencegate.protocol.ProblemCode.RANGE_NOT_SATISFIABLE;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.gateway.Read;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.Span;
import io.javalin.http.Context;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.eclipse.jetty.ee10.servlet.ServletContextResponse;
import org.eclipse.jetty.http.DateGenerator;
import org.eclipse.jetty.http.HttpFields;

/** Renders files. */
final class FileResponse {
    private static final int BUFFER_BYTES = 128 * 1024;

    private FileResponse() {}

    static void send(Context context, Read read) {
        try (InputStream content = read.content()) {
            FileInfo info = read.info();
            Span span = read.span();
            if (read.kind() == Read.Kind.OUT_OF_RANGE) {
                context.header("Content-Range", "bytes */" + info.size());
                throw RANGE_NOT_SATISFIABLE.because("The file has %d bytes, none of them in the range.", info.size());
            }
            etag(context, info.etag());
            context.header("Last-Modified", DateGenerator.formatDate(info.modified()))
                    .header("Accept-Ranges", "bytes");
            caching(context, info.attributes());
            if (read.fromReplica()) {
                context.header(Headers.SOURCE, "replica");
            }
            if (read.kind() == Read.Kind.NOT_MODIFIED) {
                context.status(304).res().setContentType(null);
                return;
            }
            if (read.kind() == Read.Kind.PART) {
                context.status(206)
                        .header(
                                "Content-Range",
                                "bytes " + span.offset() + "-" + (span.offset() + span.length() - 1) + "/"
                                        + info.size());
            }
            attributes(context, info.attributes());
            context.res().setContentLengthLong(span.length());
            if (content != null) {
                copy(content, context.res().getOutputStream(), span.length());
            }
        } catch (IOException e) {
            throw UNAVAILABLE
                    .because("The download broke off: %s", Text.rootMessage(e))
                    .causedBy(e);
        }
    }

    private static void copy(InputStream content, OutputStream out, long length) throws IOException {
        byte[] buffer = new byte[(int) Math.min(length, BUFFER_BYTES)];
        for (long left = length; left > 0; ) {
            int count = content.readNBytes(buffer, 0, (int) Math.min(left, buffer.length));
            if (count == 0) {
                throw new EOFException("the file ended early");
            }
            out.write(buffer, 0, count);
            left -= count;
        }
    }

    private static void attributes(Context context, Attributes attributes) {
        // The servlet layer would rewrite the type's charset, so headers are set underneath.
        HttpFields.Mutable headers = ServletContextResponse.getServletContextResponse(context.res())
                .getWrapped()
                .getHeaders();
        attributes.headers().forEach((header, value) -> headers.put(header.headerName(), value));
        attributes.metadata().forEach((name, value) -> headers.put(Headers.META_PREFIX + name, value));
    }

    /** A file's own Cache-Control must not let a cache answer a read that raises a fence, or one with another API key. */
    private static void caching(Context context, Attributes attributes) {
        String own = attributes.header(ContentHeader.CACHE_CONTROL);
        if (own != null) {
            context.header("Cache-Control", own)
                    .header(
                            "Vary",
                            context.header(Headers.FENCING_TOKEN) != null
                                    ? "*"
                                    : "Authorization, " + Headers.FENCING_TOKEN);
        }
    }

    static void etag(Context context, String etag) {
        context.header("ETag", '"' + etag + '"');
    }
}

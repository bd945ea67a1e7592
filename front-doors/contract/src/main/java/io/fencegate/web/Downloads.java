package io.fencegate.web;

import static io.fencegate.protocol.ProblemCode.RANGE_NOT_SATISFIABLE;

import io.fencegate.gateway.Read;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.RefusedException;
import io.fencegate.storage.Body;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.Span;
import org.eclipse.jetty.http.DateGenerator;
import org.eclipse.jetty.http.HttpFields;

/** Renders a read, as RFC 9110 defines it. */
public final class Downloads {
    private Downloads() {}

    /**
     * The answer with the file's attributes, but without an ETag.
     *
     * @param metadataPrefix comes before the name of each entry of the file's metadata
     * @throws RefusedException with {@code range-not-satisfiable}, if the file has none of the bytes that were asked for
     */
    public static Reply of(Read read, Exchange exchange, String metadataPrefix) {
        FileInfo info = read.info();
        Span span = read.span();
        if (read.kind() == Read.Kind.OUT_OF_RANGE) {
            exchange.responseHeaders().put("Content-Range", "bytes */" + info.size());
            throw RANGE_NOT_SATISFIABLE.because("The file has %d bytes, none of them in the range.", info.size());
        }
        int status = read.kind() == Read.Kind.NOT_MODIFIED ? 304 : read.kind() == Read.Kind.PART ? 206 : 200;
        Reply reply = read.content() == null
                ? Reply.empty(status)
                : new Reply(status, HttpFields.build(), new Body.Streamed(read.content(), span.length()));
        reply.header("Last-Modified", DateGenerator.formatDate(info.modified()))
                .header("Accept-Ranges", "bytes")
                .header("Cache-Control", info.attributes().header(ContentHeader.CACHE_CONTROL))
                .header(Headers.SOURCE, read.fromReplica() ? "replica" : null);
        if (status == 206) {
            reply.header(
                    "Content-Range",
                    "bytes " + span.offset() + "-" + (span.offset() + span.length() - 1) + "/" + info.size());
        }
        if (status != 304) {
            info.attributes().headers().forEach((header, value) -> reply.header(header.headerName(), value));
            info.attributes().metadata().forEach((name, value) -> reply.header(metadataPrefix + name, value));
        }
        return reply.header("Content-Length", Long.toString(span.length()));
    }
}

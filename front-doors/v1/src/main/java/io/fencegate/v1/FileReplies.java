package io.fencegate.v1;

import static io.fencegate.protocol.ProblemCode.RANGE_NOT_SATISFIABLE;

import io.fencegate.gateway.Read;
import io.fencegate.gateway.edit.Edit;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.Headers;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Body;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.Span;
import io.fencegate.storage.Written;
import io.fencegate.web.Exchange;
import io.fencegate.web.Reply;
import java.util.List;
import org.eclipse.jetty.http.DateGenerator;
import org.eclipse.jetty.http.HttpFields;
import org.jspecify.annotations.Nullable;

/** Renders files. */
final class FileReplies {
    private FileReplies() {}

    static Reply of(Read read, Exchange exchange) {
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
        withEtag(reply, info.etag())
                .header("Last-Modified", DateGenerator.formatDate(info.modified()))
                .header("Accept-Ranges", "bytes")
                .header(Headers.SOURCE, read.fromReplica() ? "replica" : null);
        addCaching(reply, info.attributes(), exchange);
        if (status == 206) {
            reply.header(
                    "Content-Range",
                    "bytes " + span.offset() + "-" + (span.offset() + span.length() - 1) + "/" + info.size());
        }
        if (status != 304) {
            info.attributes().headers().forEach((header, value) -> reply.header(header.headerName(), value));
            info.attributes().metadata().forEach((name, value) -> reply.header(Headers.META_PREFIX + name, value));
        }
        return reply.header("Content-Length", Long.toString(span.length()));
    }

    /** A file's own Cache-Control must not let a cache answer a read that raises a fence, or one with another API key. */
    private static void addCaching(Reply reply, Attributes attributes, Exchange exchange) {
        String own = attributes.header(ContentHeader.CACHE_CONTROL);
        if (own != null) {
            boolean fenced = exchange.header(Headers.FENCING_TOKEN) != null;
            reply.header("Cache-Control", own).header("Vary", fenced ? "*" : "Authorization, " + Headers.FENCING_TOKEN);
        }
    }

    static Reply of(Edit.Result edit) {
        Reply reply = edit.document() == null
                ? Reply.empty(200)
                : Reply.of(200, "application/json", edit.document().bytes());
        return withEtag(reply, edit.etag()).header(Headers.REPLAYED, edit.replayed() ? "true" : null);
    }

    static Reply of(ListPage page) {
        List<FileListing.Entry> files = page.files().stream()
                .map(file -> new FileListing.Entry(file.path(), file.size(), file.modified()))
                .toList();
        return Reply.json(200, new FileListing(files, page.folders(), page.skipped(), page.cursor()));
    }

    static Reply of(Written written) {
        return withEtag(Reply.empty(written.created() ? 201 : 200), written.etag());
    }

    private static Reply withEtag(Reply reply, @Nullable String etag) {
        return reply.header("ETag", etag == null ? null : '"' + etag + '"');
    }
}

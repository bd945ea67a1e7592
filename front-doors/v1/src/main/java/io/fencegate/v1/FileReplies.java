package io.fencegate.v1;

import io.fencegate.gateway.Read;
import io.fencegate.gateway.edit.Edit;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Headers;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.protocol.internal.Urls;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.Written;
import io.fencegate.web.Downloads;
import io.fencegate.web.Exchange;
import io.fencegate.web.Reply;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Renders files. */
final class FileReplies {
    private FileReplies() {}

    static Reply of(Read read, Exchange exchange) {
        Reply reply = withEtag(
                Downloads.of(read, exchange, Headers.META_PREFIX), read.info().etag());
        WriterInfo writer = read.info().writer();
        if (writer != null) {
            reply.header(Headers.WRITER_KEY, writer.key())
                    .header(Headers.WRITER_OWNER, Urls.encodeReadably(writer.owner()))
                    .header(Headers.WRITER_NUMBER, Long.toString(writer.number()))
                    .header(Headers.WRITER_TIME, writer.at().toString());
        }
        // A file's own Cache-Control must not let a cache answer a read that raises a fence, or one with another API
        // key.
        if (read.info().attributes().header(ContentHeader.CACHE_CONTROL) != null) {
            boolean fenced = exchange.header(Headers.FENCING_TOKEN) != null;
            reply.header("Vary", fenced ? "*" : "Authorization, " + Headers.FENCING_TOKEN);
        }
        return reply;
    }

    static Reply of(Edit.Result edit) {
        Reply reply = edit.document() == null
                ? Reply.empty(edit.outcome() == Edit.Outcome.HELD_BACK ? 202 : 200)
                : Reply.of(200, "application/json", edit.document().bytes());
        return withEtag(reply, edit.etag())
                .header(Headers.REPLAYED, edit.outcome() == Edit.Outcome.REPLAYED ? "true" : null)
                .header(Headers.EDIT_MARK, Objects.toString(edit.mark(), null));
    }

    static Reply of(ListPage page) {
        List<FileListing.Entry> files = page.files().stream()
                .map(file -> new FileListing.Entry(
                        FilePath.ofKey(file.path()).orElseThrow().value(), file.size(), file.modified(), file.writer()))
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

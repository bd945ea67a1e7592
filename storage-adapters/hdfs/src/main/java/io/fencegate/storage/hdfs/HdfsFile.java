package io.fencegate.storage.hdfs;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Digests;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.Stamp;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file as of one instant, with the metadata that was renamed into place with it. */
record HdfsFile(Hdfs.Node node, @Nullable Metadata metadata) {
    /**
     * An extended attribute. This is a stored format: see {@code docs/formats.md}.
     *
     * @param replaced the id of the file that this one replaced, or 0
     * @param content since format 4
     */
    record Metadata(
            int format,
            Stamp stamp,
            Map<ContentHeader, String> headers,
            @Nullable Map<String, String> metadata,
            long replaced,
            @Nullable Content content) {
        static final int FORMAT = 4;

        static Metadata of(
                Stamp stamp, Attributes attributes, @Nullable HdfsFile replaced, Hdfs.Node written, Digests digests) {
            return new Metadata(
                    FORMAT,
                    stamp,
                    attributes.headers(),
                    attributes.metadata(),
                    replaced == null ? 0 : replaced.node().id(),
                    new Content(written.size(), written.modified(), digests));
        }

        Attributes attributes() {
            return new Attributes(headers, requireNonNullElse(metadata, Map.of()));
        }
    }

    /** An append or a truncation that bypasses the gateway keeps the attribute, and changes the size or the time. */
    record Content(long size, Instant modified, Digests digests) {}

    FileInfo info() {
        if (metadata == null) {
            return new FileInfo(versionOf(node), listedEtag(node), node.size(), node.modified(), Attributes.NONE, null);
        }
        Content content = metadata.content();
        boolean changed = content != null
                && (content.size() != node.size() || !content.modified().equals(node.modified()));
        return new FileInfo(
                etag(metadata.stamp(), node.size()),
                listedEtag(node),
                node.size(),
                node.modified(),
                changed ? metadata.attributes().forOtherBytes() : metadata.attributes(),
                metadata.stamp(),
                content == null || changed ? Digests.NONE : content.digests(),
                Map.of());
    }

    /** A listing shows no attributes, so this cannot be the MD5. */
    static String listedEtag(Hdfs.Node node) {
        return Digests.opaqueEtag(versionOf(node));
    }

    /** A rename changes none of the three. */
    private static String versionOf(Hdfs.Node node) {
        return Secrets.digest(Long.toString(node.id()), node.modified().toString(), Long.toString(node.size()));
    }

    /** Includes the size, because an append that bypasses the gateway keeps the attribute. */
    static String etag(Stamp stamp, long size) {
        return Secrets.digest(stamp.writeId(), Long.toString(size));
    }

    /** Whether this is the other file or its direct successor, so that no write came between the two. */
    boolean isOrReplaced(HdfsFile other) {
        return node.id() == other.node.id() || (metadata != null && metadata.replaced() == other.node.id());
    }
}

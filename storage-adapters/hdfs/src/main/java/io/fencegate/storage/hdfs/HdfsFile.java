package io.fencegate.storage.hdfs;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.Stamp;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file as of one instant, with the metadata that was renamed into place with it. */
record HdfsFile(Hdfs.Node node, @Nullable Metadata metadata) {
    /**
     * An extended attribute. This is a stored format: see {@code docs/formats.md}.
     *
     * @param replaced the id of the file that this one replaced, or 0
     */
    record Metadata(
            int format,
            Stamp stamp,
            Map<ContentHeader, String> headers,
            @Nullable Map<String, String> metadata,
            long replaced) {
        static final int FORMAT = 3;

        static Metadata of(Stamp stamp, Attributes attributes, @Nullable HdfsFile replaced) {
            return new Metadata(
                    FORMAT,
                    stamp,
                    attributes.headers(),
                    attributes.metadata(),
                    replaced == null ? 0 : replaced.node().id());
        }

        Attributes attributes() {
            return new Attributes(headers, requireNonNullElse(metadata, Map.of()));
        }
    }

    FileInfo info() {

        if (metadata == null) {
            return new FileInfo(
                    listedEtag(node), listedEtag(node), node.size(), node.modified(), Attributes.NONE, null);
        }
        return new FileInfo(
                etag(metadata.stamp(), node.size()),
                listedEtag(node),
                node.size(),
                node.modified(),
                metadata.attributes(),
                metadata.stamp());
    }

    /** A rename changes none of the three. */
    static String listedEtag(Hdfs.Node node) {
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

package io.fencegate.storage.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Secrets;
import io.fencegate.protocol.StoredJson;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Failures;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.Stamp;
import java.util.Map;
import java.util.Optional;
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
        static final int FORMAT = 2;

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

    private static final int ATTEMPTS = 16;

    /** Status and attribute are two calls. Asking by id keeps them about one file. */
    static Optional<HdfsFile> at(FilePath path, Hdfs hdfs) {
        Optional<Hdfs.Node> node = hdfs.status(path.value());
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            if (node.isEmpty() || node.get().folder()) {
                return Optional.empty();
            }
            Optional<String> json = hdfs.metadata(node.get());
            if (json.isPresent()) {
                String what = "the attribute user.fencegate of '" + path + "'";
                return Optional.of(new HdfsFile(
                        node.get(),
                        StoredJson.read(json.get().getBytes(UTF_8), Metadata.class, Metadata.FORMAT, what)));
            }
            // Either the file was written without Fencegate, or it has just been replaced.
            Optional<Hdfs.Node> again = hdfs.status(path.value());
            if (again.isPresent() && again.get().id() == node.get().id()) {
                return Optional.of(new HdfsFile(again.get(), null));
            }
            node = again;
        }
        throw Failures.contended(path);
    }

    FileInfo info() {

        if (metadata == null) {
            String etag =
                    Secrets.digest(Long.toString(node.id()), node.modified().toString(), Long.toString(node.size()));
            return new FileInfo(etag, node.size(), node.modified(), Attributes.NONE, null);
        }
        return new FileInfo(
                etag(metadata.stamp(), node.size()),
                node.size(),
                node.modified(),
                metadata.attributes(),
                metadata.stamp());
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

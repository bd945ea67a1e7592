package io.fencegate.storage.local;

import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.Digests;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.Stamp;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the folder remembers about one path. This is a stored format: see {@code docs/formats.md}.
 *
 * @param pending a write that has applied if, and only if, its staged file is gone. So the one rename commits the
 *     bytes, the metadata and the edit keys, on file systems without extended attributes too.
 */
record PathRecord(
        int format,
        String path,
        Fence fence,
        @Nullable Metadata file,
        EditKeys editKeys,
        @Nullable Pending pending,
        @Nullable ChangeLog history) {
    static final int FORMAT = 4;

    record Metadata(
            Stamp stamp,
            Map<ContentHeader, String> headers,
            @Nullable Map<String, String> metadata,
            long size,
            @Nullable Instant modified,
            @Nullable Digests digests) {
        static Metadata of(Stamp stamp, Attributes attributes, Digests digests, BasicFileAttributes file) {
            return new Metadata(
                    stamp,
                    attributes.headers(),
                    attributes.metadata(),
                    file.size(),
                    file.lastModifiedTime().toInstant(),
                    digests);
        }

        Attributes attributes() {
            return new Attributes(headers, requireNonNullElse(metadata, Map.of()));
        }
    }

    record Pending(Metadata file, List<String> editKeys) {}

    static PathRecord first(FilePath path, Fence fence) {
        return new PathRecord(FORMAT, path.value(), fence, null, EditKeys.NONE, null, null);
    }

    PathRecord withFence(Fence raised) {
        return new PathRecord(FORMAT, path, raised, file, editKeys, pending, history);
    }

    ChangeLog log() {
        return requireNonNullElse(history, ChangeLog.EMPTY);
    }

    PathRecord announcing(@Nullable Pending write, ChangeLog log) {
        return new PathRecord(FORMAT, path, fence, file, editKeys, write, log);
    }

    PathRecord afterDelete() {
        return new PathRecord(FORMAT, path, fence, null, editKeys, null, log().applied());
    }

    PathRecord withoutPending() {
        return announcing(null, log().withoutPending());
    }

    PathRecord after(Pending applied) {
        return new PathRecord(
                FORMAT, path, fence, applied.file(), editKeys.plus(applied.editKeys()), null, log().applied());
    }

    /**
     * Another size means that the file was replaced by hand. Another time may mean only that the folder was copied, so the
     * attributes stay, but not those that describe the bytes, and nobody is named as its writer.
     */
    static FileInfo describe(BasicFileAttributes file, @Nullable Metadata metadata) {
        Instant modified = file.lastModifiedTime().toInstant();
        if (metadata == null || metadata.size() != file.size()) {
            String etag =
                    Secrets.digest(String.valueOf(file.fileKey()), modified.toString(), Long.toString(file.size()));
            return new FileInfo(etag, Digests.opaqueEtag(etag), file.size(), modified, Attributes.NONE, null);
        }
        String etag = Secrets.digest(metadata.stamp().writeId(), modified.toString());
        if (metadata.modified() != null && !metadata.modified().equals(modified)) {
            return new FileInfo(
                    etag,
                    Digests.opaqueEtag(etag),
                    file.size(),
                    modified,
                    metadata.attributes().forOtherBytes(),
                    null);
        }
        Digests digests = requireNonNullElse(metadata.digests(), Digests.NONE);
        String listed = digests.s3Etag().orElseGet(() -> Digests.opaqueEtag(etag));
        return new FileInfo(
                etag, listed, file.size(), modified, metadata.attributes(), metadata.stamp(), digests, Map.of());
    }
}

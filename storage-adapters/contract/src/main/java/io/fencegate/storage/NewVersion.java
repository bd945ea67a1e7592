package io.fencegate.storage;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Limits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a write stores.
 *
 * @param receipt comes back in the version's {@link Stamp}
 * @param editKeys added to the path's {@link EditKeys} if, and only if, the write applies
 * @param editMark up to this mark, those keys are known to be new. The store looks for them among the later ones.
 */
public record NewVersion(
        Body body,
        AttributeChanges changes,
        @Nullable String receipt,
        List<String> editKeys,
        long editMark,
        Attribution by) {
    /** For a writer that has not looked at the path's edit keys. */
    public NewVersion(
            Body body, AttributeChanges changes, @Nullable String receipt, List<String> editKeys, Attribution by) {
        this(body, changes, receipt, editKeys, 0, by);
    }

    /** These bytes, with the old version's attributes. */
    public static NewVersion of(byte[] bytes, Attribution by) {
        return new NewVersion(new Body.Bytes(bytes), AttributeChanges.NONE, null, List.of(), by);
    }

    /** The bytes and attributes of a file that the store has opened. Fails as the source's condition does. */
    public static NewVersion copyOf(CopySource source, OpenFile file, @Nullable String receipt, Attribution by) {
        source.condition().check(file.info());
        return new NewVersion(
                new Body.Copy(source.path(), file.info(), file.content()), source.changes(), receipt, List.of(), by);
    }

    /** The attributes of this version, if it replaces that file or, for null, none. */
    public Attributes attributesAfter(@Nullable FileInfo replaced) {
        FileInfo base = body instanceof Body.Copy copy ? copy.info() : replaced;
        return changes.applyTo(base == null ? Attributes.NONE : base.attributes());
    }

    /** The file whose protections this version gets: the one that it replaces or, for a new copy, its source. */
    public FilePath protectedLike(FilePath path, boolean replaces) {
        return !replaces && body instanceof Body.Copy copy ? copy.source() : path;
    }

    /** Whether its bytes can take so long to arrive that the protections must be read again before the commit. */
    public boolean isSlow() {
        return body instanceof Body.Streamed
                || (!(body instanceof Body.Bytes) && body.length() > Limits.SMALL_BODY_BYTES);
    }

    /** The stamp to commit with this version. */
    public Stamp stamp(String writeId, boolean created) {
        return new Stamp(writeId, created, receipt, by.writer());
    }
}

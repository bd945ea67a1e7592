package io.fencegate.storage;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.StoreRefusedException;
import java.io.InputStream;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a write stores.
 *
 * @param receipt comes back in the version's {@link Stamp}
 * @param editKeys added to the path's {@link EditKeys} if, and only if, the write applies
 * @param editMark up to this mark, those keys are known to be new. The store looks for them among the later ones.
 */
public record NewVersion(
        DigestedBody content,
        AttributeChanges changes,
        @Nullable String receipt,
        List<String> editKeys,
        long editMark,
        Attribution by) {
    /** For a writer that has not looked at the path's edit keys, and knows no digests. */
    public NewVersion(
            Body body, AttributeChanges changes, @Nullable String receipt, List<String> editKeys, Attribution by) {
        this(DigestedBody.of(body), changes, receipt, editKeys, 0, by);
    }

    /** These bytes, with the old version's attributes. */
    public static NewVersion of(byte[] bytes, Attribution by) {
        return new NewVersion(new Body.Bytes(bytes), AttributeChanges.NONE, null, List.of(), by);
    }

    /** The bytes and attributes of a file that the store has opened, and will read. Fails as the source's condition does. */
    public static NewVersion copyOf(CopySource source, OpenFile file, @Nullable String receipt, Attribution by) {
        NewVersion known = copyOf(source, file.info(), receipt, by);
        var content = DigestedBody.hashing(
                file.content(),
                bytes -> new Body.Copy(source.path(), file.info(), bytes),
                known.digests().checksum());
        return new NewVersion(content, source.changes(), receipt, List.of(), 0, by);
    }

    /** The same for a store that copies the bytes without showing them to the gateway. */
    public static NewVersion copyOf(CopySource source, FileInfo file, @Nullable String receipt, Attribution by) {
        source.condition().check(file);
        Digests digests = requireNonNullElse(source.digests(), file.digests()).ofCopy();
        var content =
                new DigestedBody(new Body.Copy(source.path(), file, InputStream.nullInputStream()), () -> digests);
        return new NewVersion(content, source.changes(), receipt, List.of(), 0, by);
    }

    /** Its bytes. */
    public Body body() {
        return content.body();
    }

    /** Only once the body has ended. */
    public Digests digests() {
        return content.digests().get();
    }

    /** The attributes of this version, if it replaces a file that has those or, for null, none. */
    public Attributes attributesAfter(@Nullable Attributes replaced) {
        return changes.applyTo(
                body() instanceof Body.Copy copy
                        ? copy.info().attributes()
                        : requireNonNullElse(replaced, Attributes.NONE).forOtherBytes());
    }

    /** The files that its parts were copied from. */
    public List<FilePath> partSources() {
        return body() instanceof Body.Parts parts ? parts.sources() : List.of();
    }

    /**
     * The file whose protections this version gets: the one that it replaces or, for a new file, the source that the fewest can read.
     *
     * @param isNoWider whether the first file can be read by nobody who cannot read the second
     * @throws StoreRefusedException if a copied part would then be easier to read than its source
     */
    public FilePath protectedLike(FilePath path, boolean replaces, BiPredicate<FilePath, FilePath> isNoWider) {
        if (body() instanceof Body.Copy copy) {
            return replaces ? path : copy.source();
        }
        FilePath like = replaces
                ? path
                : partSources().stream()
                        .reduce((one, other) -> isNoWider.test(one, other) ? one : other)
                        .orElse(path);
        for (FilePath source : partSources()) {
            if (!source.equals(like) && !isNoWider.test(like, source)) {
                throw STORE_REFUSED.because(
                        "A part was copied from '%s', and would be easier to read with the protections of '%s'. Nothing was written. Give both the same protections%s.",
                        source, like, replaces ? ", or delete the target first" : "");
            }
        }
        return like;
    }

    /** Whether its bytes can take so long to arrive that the protections must be read again before the commit. */
    public boolean isSlow() {
        return body() instanceof Body.Streamed
                || (!(body() instanceof Body.Bytes) && body().length() > Limits.SMALL_BODY_BYTES);
    }

    /** The stamp to commit with this version. */
    public Stamp stamp(String writeId, boolean created) {
        return new Stamp(writeId, created, receipt, by.writer());
    }
}

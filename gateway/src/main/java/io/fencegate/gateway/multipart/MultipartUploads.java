package io.fencegate.gateway.multipart;

import static io.fencegate.protocol.ProblemCode.BAD_PATH;
import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.TOO_LARGE;

import io.fencegate.common.Audit;
import io.fencegate.common.Identity;
import io.fencegate.gateway.Attempt;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.multipart.MultipartUpload.Manifest;
import io.fencegate.internal.Parallel;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.DigestedBody;
import io.fencegate.storage.Digests;
import io.fencegate.storage.Failures;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.UploadArea;
import io.fencegate.storage.Written;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Multipart uploads, which any gateway of the storage root can carry on. An upload belongs to the access key id that began it,
 * and does not exist for any other. Only its completion touches the file, as an ordinary fenced write.
 *
 * <p>Each method fails as those of {@link CredentialGateway} do. One that names an upload fails with {@code not-found} if
 * there is no such upload of that path.
 */
public final class MultipartUploads {
    private static final Logger LOG = LoggerFactory.getLogger(MultipartUploads.class);
    static final Pattern ID = Pattern.compile("[0-9a-f]{32}");
    private static final int READERS = 8;

    private final UploadArea area;
    private final StoredUploads stored;
    private final CredentialGateway gateway;

    /** Both must be those of one storage root. */
    public MultipartUploads(UploadArea area, CredentialGateway gateway) {
        this.area = area;
        this.stored = new StoredUploads(area);
        this.gateway = gateway;
    }

    /** Begins an upload, and gives its id. */
    public String begin(Identity who, FilePath path, AttributeChanges changes, String checksum) {
        if (path.isMarker()) {
            throw BAD_PATH.because("The marker of a folder cannot be uploaded in parts.");
        }
        gateway.requireChangeable(who, ChangeType.WRITE, List.of(path));
        String id = newId();
        var manifest = new Manifest(Manifest.FORMAT, path.value(), Instant.now(), changes, checksum, who.lease());
        area.put(
                folder(who, id),
                path,
                null,
                changes.s3Headers(),
                new Body.Bytes(Json.bytes(manifest)),
                () -> Manifest.NAME);
        return id;
    }

    private static String newId() {
        return "%012x%.20s".formatted(System.currentTimeMillis(), Secrets.random());
    }

    private static String folder(Identity who, String id) {
        return Secrets.sha256Hex(who.accessKeyId()).substring(0, 32) + "." + id;
    }

    /** The upload, if the credentials may still change its file. */
    public MultipartUpload find(Identity who, FilePath path, String id) {
        gateway.requireChangeable(who, ChangeType.WRITE, List.of(path));
        return Optional.of(id)
                .filter(ID.asMatchPredicate())
                .flatMap(valid -> read(folder(who, valid)))
                .filter(upload -> upload.path().equals(path))
                .orElseThrow(() -> NOT_FOUND.because(
                        "These credentials have no such upload of '%s'. It may have been completed, aborted or cleared.",
                        path));
    }

    private Optional<MultipartUpload> read(String folder) {
        return stored.manifest(folder)
                .map(manifest -> new MultipartUpload(
                        folder.substring(folder.indexOf('.') + 1),
                        new FilePath(manifest.path()),
                        manifest.created(),
                        manifest.changes(),
                        manifest.checksum()));
    }

    /** The version of a file that a part is copied from. */
    public record Source(FilePath path, FileInfo version) {}

    /** Stores a part of an upload that was just {@linkplain #find found}, in place of any earlier one of its number. Its digests must include an MD5. */
    public void addPart(
            Identity who, MultipartUpload upload, int number, @Nullable Source source, DigestedBody content) {

        String id = newId();
        String folder = folder(who, upload.id());
        if (source != null) {
            // First, so that no copied part is ever there without it.
            var copied = new PartSource(
                    PartSource.FORMAT, source.path().value(), source.version().etag());
            area.put(
                    folder,
                    upload.path(),
                    null,
                    Map.of(),
                    new Body.Bytes(Json.bytes(copied)),
                    () -> copied.name(number, id));
        }
        area.put(
                folder,
                upload.path(),
                source == null ? null : source.path(),
                upload.changes().s3Headers(),
                content.body(),
                () -> UploadedPart.name(number, id, content.digests().get()));
        removeEarlier(folder, number, id);
    }

    /** A part goes before the item that names its source. */
    private void removeEarlier(String folder, int number, String id) {
        String prefix = UploadedPart.prefix(number);
        try {
            area.items(folder, prefix).stream()
                    .filter(item -> item.name().compareTo(prefix + id) < 0)
                    .sorted(Comparator.comparing(item -> UploadedPart.of(item).isEmpty()))
                    .forEach(item -> area.removeItem(folder, item.name()));
        } catch (ProblemException e) {
            LOG.warn("Left an earlier copy of a part in the upload {}: {}", folder, e.getMessage());
        }
    }

    /** The parts of an upload that was just {@linkplain #find found}, by number and then from the oldest to the newest. */
    public List<UploadedPart> parts(Identity who, MultipartUpload upload) {
        return partsAmong(items(who, upload));
    }

    private List<UploadArea.Item> items(Identity who, MultipartUpload upload) {
        return whole(area.items(folder(who, upload.id()), ""), "parts");
    }

    private static List<UploadedPart> partsAmong(List<UploadArea.Item> items) {
        return items.stream()
                .flatMap(item -> UploadedPart.of(item).stream())
                .sorted(Comparator.comparing(UploadedPart::number).thenComparing(UploadedPart::id))
                .toList();
    }

    private static <T> List<T> whole(List<T> listed, String what) {
        if (listed.size() >= UploadArea.MOST_LISTED) {
            throw TOO_LARGE.because(
                    "There are %d or more %s. Abort uploads that are not needed.", UploadArea.MOST_LISTED, what);
        }
        return listed;
    }

    /** The parts to join, in their order, and the checksum that they come to if the upload has one. */
    public record Choice(List<UploadedPart> parts, Digests.@Nullable Checksum checksum) {}

    /**
     * Joins parts into the file, and removes the upload. A repeat gets the first answer for as long as its result is the file's
     * present version, also after the lease has ended.
     *
     * @param request stands for the chosen parts, so that only the same request counts as a repeat
     * @param choose picks from the stored parts those to join, or refuses by throwing
     */
    public Written complete(
            Identity who,
            FilePath path,
            String id,
            String request,
            BiFunction<MultipartUpload, List<UploadedPart>, Choice> choose,
            ChangeCondition expected) {
        String idempotencyKey = id + "\0" + request;
        // A refusal is not audited until it is clear that this is no repeat.
        List<Audit.Entry> audited = new ArrayList<>();
        Identity unaudited = new Identity(who.accessKeyId(), who.caller().in(audited::add), who.lease());
        Written written;
        try {
            MultipartUpload upload = find(unaudited, path, id);
            List<UploadArea.Item> items = items(who, upload);
            Choice choice = choose.apply(upload, partsAmong(items));
            written = join(
                    unaudited,
                    upload,
                    choice,
                    sources(unaudited, upload, choice.parts(), items),
                    expected,
                    idempotencyKey);
        } catch (RefusedException refusal) {
            Written first = gateway.writtenWith(who, path, idempotencyKey).orElseThrow(() -> refusal);
            audited.clear();
            new Attempt(who.caller(), ChangeType.WRITE, path, who.lease(), null).succeeded(false);
            return first;
        } finally {
            audited.forEach(who.caller().audit()::record);
        }
        try {
            area.remove(folder(who, id));
        } catch (ProblemException e) {
            LOG.warn("Left the parts of '{}' to be cleared with the abandoned uploads: {}", path, e.getMessage());
        }
        return written;
    }

    /** The store reads their protections from the sources themselves, so each must still be the version that was copied. */
    private List<FilePath> sources(
            Identity who, MultipartUpload upload, List<UploadedPart> parts, List<UploadArea.Item> items) {
        List<FilePath> sources = new ArrayList<>();
        for (String name : PartSource.namesFor(parts, items)) {
            PartSource source =
                    stored.source(folder(who, upload.id()), name).orElseThrow(() -> Failures.partGone(upload.path()));
            FilePath path = new FilePath(source.path());
            if (gateway.stat(who, path)
                    .filter(present -> present.etag().equals(source.etag()))
                    .isEmpty()) {
                throw BAD_REQUEST.because(
                        "'%s' has been replaced or deleted since a part was copied from it, so its protections cannot be kept. Nothing was written.",
                        path);
            }
            sources.add(path);
        }
        return sources;
    }

    private Written join(
            Identity who,
            MultipartUpload upload,
            Choice choice,
            List<FilePath> sources,
            ChangeCondition expected,
            String idempotencyKey) {
        String folder = folder(who, upload.id());
        List<UploadArea.Item> items =
                choice.parts().stream().map(UploadedPart::item).toList();
        try (JoinedParts joined = new JoinedParts(
                items, item -> area.open(folder, item.name()).orElseThrow(() -> Failures.partGone(upload.path())))) {
            return gateway.put(
                    who,
                    upload.path(),
                    new DigestedBody(
                            new Body.Parts(folder, items, sources, joined),
                            () -> UploadedPart.digestsOf(choice.parts(), choice.checksum())),
                    upload.changes(),
                    expected,
                    idempotencyKey);
        }
    }

    /** Removes an upload that was just {@linkplain #find found}. A completion that is running may still apply, and then does so whole. */
    public void abort(Identity who, MultipartUpload upload) {
        area.remove(folder(who, upload.id()));
    }

    /** The first of the credentials' uploads that are wanted, by path and then by id. */
    public List<MultipartUpload> list(Identity who, Predicate<MultipartUpload> wanted, int limit) {
        gateway.requireLive(who);
        NavigableSet<MultipartUpload> first = new TreeSet<>(
                Comparator.comparing((MultipartUpload upload) -> upload.path().value(), Text.BYTE_ORDER)
                        .thenComparing(MultipartUpload::id));
        List<String> folders = whole(area.uploads(folder(who, "")), "uploads of these credentials");
        Parallel.forEach(
                folders.iterator(),
                Math.min(READERS, folders.size() + 1),
                RuntimeException.class,
                folder -> read(folder)
                        .filter(upload -> who.caller().sees(upload.path().value()) && wanted.test(upload))
                        .ifPresent(upload -> {
                            synchronized (first) {
                                first.add(upload);
                                if (first.size() > limit) {
                                    first.pollLast();
                                }
                            }
                        }));
        return List.copyOf(first);
    }
}

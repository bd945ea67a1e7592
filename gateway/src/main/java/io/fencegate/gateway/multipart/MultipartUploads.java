package io.fencegate.gateway.multipart;

import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.TOO_LARGE;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.common.Audit;
import io.fencegate.common.Identity;
import io.fencegate.common.StoredJson;
import io.fencegate.gateway.Attempt;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.multipart.MultipartUpload.Manifest;
import io.fencegate.internal.Parallel;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Failures;
import io.fencegate.storage.UploadArea;
import io.fencegate.storage.Written;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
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
    private static final Pattern ID = Pattern.compile("[0-9a-f]{32}");
    private static final int READERS = 8;

    private final UploadArea area;
    private final CredentialGateway gateway;

    /** Both must be those of one storage root. */
    public MultipartUploads(UploadArea area, CredentialGateway gateway) {
        this.area = area;
        this.gateway = gateway;
    }

    /** Begins an upload, and gives its id. */
    public String begin(Identity who, FilePath path, AttributeChanges changes, String checksum) {
        gateway.requireChangeable(who, ChangeType.WRITE, List.of(path));
        String id = newId();
        var manifest = new Manifest(Manifest.FORMAT, path.value(), Instant.now(), changes, checksum);
        area.put(folder(who, id), path, new Body.Bytes(Json.bytes(manifest)), () -> Manifest.NAME);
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
        try (InputStream json = area.open(folder, Manifest.NAME).orElse(null)) {
            if (json == null) {
                return Optional.empty();
            }
            Manifest stored = StoredJson.read(
                    json.readNBytes(Limits.JSON_BYTES),
                    Manifest.class,
                    Manifest.FORMAT,
                    UploadArea.FOLDER + folder + "/" + Manifest.NAME);
            return Optional.of(new MultipartUpload(
                    folder.substring(folder.indexOf('.') + 1),
                    new FilePath(stored.path()),
                    stored.created(),
                    stored.changes(),
                    stored.checksum()));
        } catch (IOException e) {
            throw UNAVAILABLE
                    .because("Could not read an upload: %s", Text.rootMessage(e))
                    .causedBy(e);
        }
    }

    /**
     * Stores a part of an upload that was just {@linkplain #find found}, and gives the part's id.
     *
     * @param checksum asked once the body has ended
     */
    public String addPart(Identity who, MultipartUpload upload, int number, Body body, Supplier<String> checksum) {
        String id = newId();
        area.put(folder(who, upload.id()), upload.path(), body, () -> UploadedPart.name(number, id, checksum.get()));
        return id;
    }

    /** The parts of an upload that was just {@linkplain #find found}, by number and then from the oldest to the newest. */
    public List<UploadedPart> parts(Identity who, MultipartUpload upload) {
        return whole(area.items(folder(who, upload.id())), "parts, counting those that were sent again").stream()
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

    /**
     * Joins parts into the file, and removes the upload. A repeat gets the first answer for as long as its result is the file's
     * present version, also after the lease has ended.
     *
     * @param request stands for the chosen parts, so that only the same request counts as a repeat
     * @param choose picks the parts in their order, or refuses by throwing
     */
    public Written complete(
            Identity who,
            FilePath path,
            String id,
            String request,
            Function<MultipartUpload, List<UploadedPart>> choose,
            ChangeCondition expected) {
        String idempotencyKey = id + "\0" + request;
        // A refusal is not audited until it is clear that this is no repeat.
        List<Audit.Entry> audited = new ArrayList<>();
        Identity unaudited = new Identity(who.accessKeyId(), who.caller().in(audited::add), who.lease());
        Written written;
        try {
            MultipartUpload upload = find(unaudited, path, id);
            written = join(unaudited, upload, choose.apply(upload), expected, idempotencyKey);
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

    private Written join(
            Identity who,
            MultipartUpload upload,
            List<UploadedPart> parts,
            ChangeCondition expected,
            String idempotencyKey) {
        String folder = folder(who, upload.id());
        List<UploadArea.Item> items = parts.stream().map(UploadedPart::item).toList();
        try (JoinedParts joined = new JoinedParts(
                items, item -> area.open(folder, item.name()).orElseThrow(() -> Failures.partGone(upload.path())))) {
            return gateway.put(
                    who,
                    upload.path(),
                    new Body.Parts(folder, items, joined),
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

    /** Removes the uploads that have been given nothing for this long. */
    public void clearAbandoned(Duration idle) {
        Instant limit = Instant.now().minus(idle);
        for (String folder : area.uploads("")) {
            String id = folder.substring(folder.indexOf('.') + 1);
            try {
                if (ID.matcher(id).matches()
                        && Instant.ofEpochMilli(Long.parseLong(id, 0, 12, 16)).isBefore(limit)
                        && area.items(folder).stream()
                                .allMatch(item -> item.modified().isBefore(limit))) {
                    area.remove(folder);
                }
            } catch (StoreRefusedException oneUpload) {
                LOG.warn("Cannot clear the abandoned upload {}: {}", folder, oneUpload.getMessage());
            }
        }
    }
}

package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;

import io.fencegate.common.Cursors;
import io.fencegate.internal.Parallel;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.FileHistory;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.FileInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The history of one path on S3. The store's versions say what can be restored, and the path's {@link ChangeLog} adds who deleted. */
record VersionHistory(Bucket bucket, FilePath path) {
    private static final String UNVERSIONED = "null";
    private static final String NO_VERSIONS =
            "The bucket keeps no versions of this file. Restoring needs versioning to be turned on before the file is changed.";
    private static final String NOT_ALLOWED =
            "Restoring needs s3:ListBucketVersions and s3:GetObjectVersion on a bucket with versioning. ";
    private static final int READERS = 8;

    /** The log is asked for after the versions, so that it knows of all of them. */
    FileHistory page(Supplier<ChangeLog> log, String cursor, int limit) {
        List<Bucket.ObjectVersion> versions;
        Map<String, FileInfo> files;
        try {
            // One more, which shows that another page follows, and what a delete marker at the end has hidden.
            versions = bucket.versions(path.key(), cursor.isEmpty() ? null : Cursors.decode(cursor), limit + 1);
            if (cursor.isEmpty() && noneAreKept(versions)) {
                return log.get().history(NO_VERSIONS);
            }
            files = describe(versions);
        } catch (StoreRefusedException e) {
            if (!cursor.isEmpty()) {
                throw e;
            }
            return log.get().history(NOT_ALLOWED + e.getMessage());
        }
        return merged(versions, files, log.get().newestFirst(), cursor.isEmpty(), limit);
    }

    private static boolean noneAreKept(List<Bucket.ObjectVersion> versions) {
        return versions.stream().allMatch(version -> version.id().equals(UNVERSIONED));
    }

    private Map<String, FileInfo> describe(List<Bucket.ObjectVersion> versions) {
        Map<String, FileInfo> files = new ConcurrentHashMap<>();
        Parallel.forEach(
                versions.stream().filter(version -> !version.deleteMarker()).iterator(),
                READERS,
                RuntimeException.class,
                version -> bucket.headVersion(path.key(), version.id())
                        .ifPresent(object -> files.put(version.id(), object.info())));
        return files;
    }

    /** Both lists are newest first. An entry of the log whose version has expired keeps its place among the others. */
    private static FileHistory merged(
            List<Bucket.ObjectVersion> versions,
            Map<String, FileInfo> files,
            List<ChangeLog.Entry> log,
            boolean firstPage,
            int limit) {
        List<FileHistory.Change> changes = new ArrayList<>();
        boolean aligned = firstPage;
        List<ChangeLog.Entry> rest = log;
        for (int i = 0; i < Math.min(limit, versions.size()); i++) {
            Bucket.ObjectVersion version = versions.get(i);
            FileInfo file = files.get(version.id());
            List<Bucket.ObjectVersion> below = versions.subList(i + 1, versions.size());
            boolean copiedBack = file != null && isCopiedBack(file, below, files, rest);
            int match = version.deleteMarker()
                    ? indexOfDelete(rest, aligned, below, files)
                    : copiedBack ? -1 : indexOf(rest, false, file);
            if (match >= 0 && aligned) {
                rest.subList(0, match).forEach(expired -> changes.add(expired.change()));
            }
            changes.add(change(version, file, match < 0 ? null : rest.get(match), copiedBack));
            aligned |= match >= 0;
            rest = rest.subList(match + 1, rest.size());
        }
        if (versions.size() > limit) {
            return new FileHistory(
                    changes, null, Cursors.encode(versions.get(limit - 1).id()));
        }
        if (aligned) {
            rest.forEach(expired -> changes.add(expired.change()));
        }
        return new FileHistory(changes, null, null);
    }

    /** Whether a tool has copied an older version over the file, stamp and all, and the log knows only of that older one. */
    private static boolean isCopiedBack(
            FileInfo file, List<Bucket.ObjectVersion> below, Map<String, FileInfo> files, List<ChangeLog.Entry> log) {
        String id = ChangeLog.idOf(file);
        long older = below.stream()
                .map(version -> files.get(version.id()))
                .filter(other -> other != null && ChangeLog.idOf(other).equals(id))
                .count();
        return older > 0
                && log.stream()
                                .filter(entry ->
                                        !entry.isDelete() && entry.file().equals(id))
                                .count()
                        <= older;
    }

    /** A marker is known by the version below it. If that has expired, it is the log's next change. */
    private static int indexOfDelete(
            List<ChangeLog.Entry> log, boolean aligned, List<Bucket.ObjectVersion> below, Map<String, FileInfo> files) {

        int match =
                below.isEmpty() ? -1 : indexOf(log, true, files.get(below.get(0).id()));
        boolean isNext = aligned
                && !log.isEmpty()
                && log.get(0).isDelete()
                && files.values().stream()
                        .noneMatch(
                                file -> ChangeLog.idOf(file).equals(log.get(0).file()));
        return match < 0 && isNext ? 0 : match;
    }

    /** Where the log has the change that made this file, or the one that deleted it. */
    private static int indexOf(List<ChangeLog.Entry> log, boolean delete, @Nullable FileInfo file) {
        return file == null
                ? -1
                : IntStream.range(0, log.size())
                        .filter(i -> log.get(i).isDelete() == delete
                                && log.get(i).file().equals(ChangeLog.idOf(file)))
                        .findFirst()
                        .orElse(-1);
    }

    private static FileHistory.Change change(
            Bucket.ObjectVersion version,
            @Nullable FileInfo file,
            ChangeLog.@Nullable Entry logged,
            boolean copiedBack) {
        WriterInfo writer = logged != null ? logged.writer() : file != null && !copiedBack ? file.writer() : null;
        return new FileHistory.Change(
                logged != null ? logged.type() : version.deleteMarker() ? ChangeType.DELETE : ChangeType.WRITE,
                writer == null ? version.modified() : writer.at(),
                writer,
                logged == null ? List.of() : logged.change().otherKeys(),
                file == null ? null : file.size(),
                file == null ? null : version.id(),
                logged != null && logged.isDelete() && logged.unconfirmed() != null);
    }

    /** Fails with {@code not-found} if there is no such version, and with {@code store-refused} if none are kept. */
    Bucket.StoredObject version(String id) {
        try {
            if (!noneAreKept(bucket.versions(path.key(), null, 2))) {
                return bucket.headVersion(path.key(), id)
                        .orElseThrow(() -> NOT_FOUND.because(
                                "'%s' has no such version, or that is a delete. Its history lists those that can be restored.",
                                path));
            }
        } catch (StoreRefusedException e) {
            throw STORE_REFUSED.because("%s%s", NOT_ALLOWED, e.getMessage()).causedBy(e);
        }
        throw STORE_REFUSED.because("%s", NO_VERSIONS);
    }
}

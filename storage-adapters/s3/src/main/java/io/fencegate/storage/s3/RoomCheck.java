package io.fencegate.storage.s3;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Failures;
import java.util.List;
import java.util.stream.Stream;

/**
 * Refuses to create a file above or below another, on a store where that would hide one of them from listings.
 *
 * <p>Two such files may be on their way at once, under leases that know nothing of each other. Each has created its upload
 * before it looks for the other's, so at least one of them finds its rival, and sees it completed or aborted.
 */
record RoomCheck(Bucket bucket, FilePath path) {
    /** How often a file waits for a rival below it. One waits half as often for a rival above, so they do not abort each other. */
    private static final int WAITS = 6;

    /** Looks only at the files that exist. */
    void requireNoFile() {
        Runnable below = () -> {
            // Starting after the prefix passes over the folder's marker, which a file does not hide.
            if (!bucket.list(path + "/", false, new Bucket.Start(path + "/", null), 1)
                    .keys()
                    .isEmpty()) {
                throw Failures.folderInTheWay(path);
            }
        };
        bucket.together(Stream.concat(looksAbove(), Stream.of(below)).toList());
    }

    /** For the marker of the folder that has this path. */
    void requireNoFileAbove() {
        looksAbove().forEach(Runnable::run);
    }

    private Stream<Runnable> looksAbove() {
        return path.ancestors().stream().map(ancestor -> () -> {
            if (bucket.head(ancestor.value()).object() != null) {
                throw Failures.fileInTheWay(path, ancestor);
            }
        });
    }

    /** For a file whose upload has been created. The files are looked at last, because a rival may complete at any time. */
    void requireNoFileOrUpload() {
        for (int waits = 1; ; waits++) {
            List<Bucket.OpenUpload> rivals = bucket.openUploads().stream()
                    .filter(upload -> isAbove(upload) || upload.key().startsWith(path + "/"))
                    .filter(upload -> bucket.uploadExists(upload.key(), upload.id()))
                    .toList();
            requireNoFile();
            if (rivals.isEmpty()) {
                return;
            }
            if (waits > (rivals.stream().allMatch(this::isAbove) ? WAITS / 2 : WAITS)) {
                rivals.forEach(this::abort);
                requireNoFile();
                return;
            }
            bucket.backOff(waits);
        }
    }

    private boolean isAbove(Bucket.OpenUpload upload) {
        return path.value().startsWith(upload.key() + "/");
    }

    /** Its gateway may have died, and would block this path for a day. */
    private void abort(Bucket.OpenUpload rival) {
        if (bucket.profile().has(Trait.SAFE_ABORTS)) {
            bucket.abort(rival.key(), rival.id());
        }
        if (bucket.uploadExists(rival.key(), rival.id())) {
            throw Failures.contended(path);
        }
    }
}

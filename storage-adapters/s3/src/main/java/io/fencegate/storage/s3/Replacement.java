package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Attributes;
import java.util.List;
import java.util.Map;

/** The attributes and protections that a write gives its object: those of the old object, where it sets none. */
record Replacement(Attributes attributes, Map<String, String> protections) {
    static final Replacement NONE = new Replacement(Attributes.NONE, Map.of());

    /** The S3 encryption clients keep an object's data key in one of these entries. */
    private static final List<String> CLIENT_SIDE_KEYS = List.of("x-amz-key", "x-amz-key-v2", "x-amz-3");

    /** rclone's digest of the old bytes. Kept, it would make rclone report the new ones as corrupt. */
    private static final AttributeChanges OUTDATED = new AttributeChanges(Map.of(), Map.of("md5chksum", ""));

    /** Fails with {@code store-refused} if a protection cannot be kept. */
    static Replacement of(FilePath path, Bucket.Head head, AttributeChanges changes, Bucket bucket) {
        Bucket.StoredObject old = head.object();
        if (old == null) {
            return new Replacement(changes.applyTo(Attributes.NONE), Map.of());
        }
        for (String key : CLIENT_SIDE_KEYS) {
            if (old.info().attributes().metadata().containsKey(key)
                    && !changes.metadata().containsKey(key)) {
                throw STORE_REFUSED.because(
                        "'%s' was encrypted by its client, and the gateway cannot do the same. Send the new version's own %s, or delete the file first.",
                        path, key);
            }
        }
        return new Replacement(
                OUTDATED.then(changes).applyTo(old.info().attributes()),
                bucket.protections(path.value(), old, head.storeTime()));
    }
}

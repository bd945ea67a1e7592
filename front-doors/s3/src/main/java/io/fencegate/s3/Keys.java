package io.fencegate.s3;

import io.fencegate.common.Caller;
import io.fencegate.common.StateFolder;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Text;
import io.fencegate.protocol.internal.Urls;
import io.fencegate.storage.BucketPrefix;
import io.fencegate.web.StorableHeaders;

/** Turns S3's keys into paths. */
record Keys(BucketPrefix place) {
    /** Never 404, which tools take for a bucket without files. */
    void requireOwn(String bucket) {
        if (!bucket.equals(place.bucket())) {
            throw S3Error.ACCESS_DENIED.because(
                    "This gateway serves the bucket '%s', and not '%s'.", place.bucket(), bucket);
        }
    }

    String keyOf(String path) {
        return place.prefix() + path;
    }

    /** Fails for a key outside the storage root, or one that is no valid path. */
    FilePath pathOf(String key) {
        if (Text.bytes(key) > Limits.PATH_BYTES) {
            throw S3Error.KEY_TOO_LONG_ERROR.because("A key may have at most %d bytes.", Limits.PATH_BYTES);
        }
        if (!key.startsWith(place.prefix())) {
            throw outside(key);
        }
        String path = key.substring(place.prefix().length());
        if (StateFolder.holds(path)) {
            throw S3Error.ACCESS_DENIED.because("%s/ is reserved for Fencegate's own state.", FilePath.RESERVED);
        }
        FilePath named = new FilePath(path.endsWith("/") ? path + FilePath.MARKER : path);
        if (!named.key().equals(path)) {
            throw S3Error.INVALID_ARGUMENT.because(
                    "The name %s is reserved for the markers of folders.", FilePath.MARKER);
        }
        return named;
    }

    ProblemException outside(String key) {
        return S3Error.ACCESS_DENIED.because(
                "'%s' is outside of '%s', which is all that this gateway serves.", key, place.prefix());
    }

    /**
     * Whether the key is the name or the marker of a folder that leads to what the caller may see, without being a part of it. To that
     * caller it is no file. Tools look at such keys, and mark such folders, before they use their own.
     */
    boolean leadsToOwn(String key, Caller caller) {
        String folder = key.endsWith("/") ? key : key + "/";
        return place.prefix().startsWith(folder)
                || (!caller.sees(pathOf(key).value())
                        && caller.prefixes().stream()
                                .anyMatch(own -> keyOf(own.value()).startsWith(folder)));
    }

    /** Reads {@code x-amz-copy-source}, in which a plus is a space. */
    String sourceOf(String header) {
        if (header.contains("?")) {
            throw S3Error.NOT_IMPLEMENTED.because(
                    "Fencegate does not copy from a version. Write a ? in a key as %%3F.");
        }

        String[] bucketAndKey = Urls.decode(StorableHeaders.textOf(header).replace("+", "%20"))
                .replaceFirst("^/", "")
                .split("/", 2);
        if (bucketAndKey.length < 2) {
            throw S3Error.INVALID_ARGUMENT.because("x-amz-copy-source has the form BUCKET/KEY.");
        }
        requireOwn(bucketAndKey[0]);
        return bucketAndKey[1];
    }
}

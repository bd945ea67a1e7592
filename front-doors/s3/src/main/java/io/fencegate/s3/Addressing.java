package io.fencegate.s3;

import io.fencegate.common.S3Keys;
import java.util.Locale;
import java.util.Set;

/**
 * Tells a virtual-hosted request, which names the bucket in its Host, from one in path style. The Host alone cannot, because a
 * gateway may well be called {@code fencegate.example.com} and serve the bucket {@code fencegate}.
 */
record Addressing(String bucket) {
    /** The same request, with the bucket at the start of its path. */
    Message inPathStyle(Message message) {
        return isVirtualHosted(message)
                ? new Message(message.method(), "/" + bucket + message.path(), message.query(), message.headers())
                : message;
    }

    private boolean isVirtualHosted(Message message) {
        String host =
                message.header("host").orElse("").replaceFirst(":[0-9]*$", "").toLowerCase(Locale.ROOT);
        if (!host.startsWith(bucket + ".")) {
            return false;
        }
        String domain = host.substring(bucket.length() + 1);
        String accessKeyId = Authorization.accessKeyIdIn(message);
        if (S3Keys.wasIssuedAt(accessKeyId, host)) {
            return false;
        }
        if (domain.equals("localhost") || S3Keys.wasIssuedAt(accessKeyId, domain)) {
            return true;
        }
        // The credentials are from another address. What is a request for this gateway in path style stays one.
        boolean listsBuckets = message.method().equals("GET")
                && message.path().equals("/")
                && Set.of("x-id", "max-buckets").containsAll(message.query().keySet());
        return !listsBuckets && !message.bucket().equals(bucket);
    }
}

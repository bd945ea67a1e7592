package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.internal.Urls;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.s3.model.DefaultRetention;
import software.amazon.awssdk.services.s3.model.GetObjectAclResponse;
import software.amazon.awssdk.services.s3.model.Grant;
import software.amazon.awssdk.services.s3.model.ObjectLockConfiguration;
import software.amazon.awssdk.services.s3.model.ObjectLockRule;
import software.amazon.awssdk.services.s3.model.Permission;

/**
 * Reads what S3 itself knows of an object: encryption, storage class, tags, ACL and Object Lock. The request that
 * creates an object fixes these, so the result is the headers with which a replacing upload asks for them again.
 *
 * @param versionId null for the present version
 */
record ObjectProtections(
        S3Clients clients, String bucket, @Nullable String versionId) {
    private static final String TAG_COUNT = "x-amz-tagging-count";
    private static final String LOCK_MODE = "x-amz-object-lock-mode";
    private static final String RETAIN_UNTIL = "x-amz-object-lock-retain-until-date";
    private static final String LEGAL_HOLD = "x-amz-object-lock-legal-hold";
    private static final List<String> IN_HEAD = List.of(
            "x-amz-server-side-encryption",
            "x-amz-server-side-encryption-aws-kms-key-id",
            "x-amz-server-side-encryption-context",
            "x-amz-server-side-encryption-bucket-key-enabled",
            "x-amz-storage-class",
            "x-amz-website-redirect-location",
            "Expires",
            TAG_COUNT,
            LOCK_MODE,
            RETAIN_UNTIL,
            LEGAL_HOLD);

    /** The headers of an answer to HEAD that {@link #read} needs. */
    static Map<String, String> shownBy(SdkHttpResponse head) {
        Map<String, String> shown = new HashMap<>();
        IN_HEAD.forEach(name -> head.firstMatchingHeader(name).ifPresent(value -> shown.put(name, value)));
        return shown;
    }

    /** Fails with {@code store-refused} if the gateway may not read one of them, because it could not keep it. */
    Map<String, String> read(String key, Map<String, String> shown, Instant storeTime) {
        Map<String, String> headers = new HashMap<>(shown);
        // AWS leaves the count out for a caller who may not read tags. MinIO always sends it, and has no ACLs.
        if (headers.remove(TAG_COUNT) != null || !clients.isMinio()) {
            addTags(key, headers);
        }
        if (!clients.isMinio()) {
            addGrants(key, headers);
        }
        headers.remove(LEGAL_HOLD, "OFF");
        String mode = headers.remove(LOCK_MODE);
        String until = headers.remove(RETAIN_UNTIL);
        if (mode != null && until != null && Instant.parse(until).isAfter(storeTime)) {
            addRetention(mode, Instant.parse(until), storeTime, headers);
        }
        return headers;
    }

    /** What {@link #read} is likely to give, without a request: the tags and grants that it gave earlier are kept. */
    static Map<String, String> guess(Map<String, String> shown, Map<String, String> earlier) {
        Map<String, String> headers = new HashMap<>(earlier);
        headers.keySet().removeAll(IN_HEAD);
        headers.putAll(shown);
        headers.remove(TAG_COUNT);
        headers.remove(LEGAL_HOLD, "OFF");
        return headers;
    }

    /** A retention is asked for by the store's clock, so no guess at it is right. */
    static boolean canBeGuessed(Map<String, String> protections) {
        return !protections.containsKey(LOCK_MODE);
    }

    /** Those of the headers that choose the encryption. */
    static Map<String, String> encryption(Map<String, String> shown) {
        Map<String, String> headers = new HashMap<>(shown);
        headers.keySet().removeIf(name -> !name.startsWith("x-amz-server-side-encryption"));
        return headers;
    }

    Map<String, String> tags(String key) {
        Map<String, String> tags = new TreeMap<>();
        lookUp(
                        versionId == null ? "s3:GetObjectTagging" : "s3:GetObjectVersionTagging",
                        () -> clients.retrying()
                                .getObjectTagging(
                                        get -> get.bucket(bucket).key(key).versionId(versionId))
                                .tagSet())
                .orElse(List.of())
                .forEach(tag -> tags.put(tag.key(), requireNonNullElse(tag.value(), "")));
        return tags;
    }

    private void addTags(String key, Map<String, String> headers) {
        tags(key)
                .forEach((name, value) -> headers.merge(
                        "x-amz-tagging",
                        Urls.encode(name) + "=" + Urls.encode(value),
                        (first, next) -> first + "&" + next));
    }

    /** The default ACL is not sent, because a bucket with ACLs turned off refuses any. */
    private void addGrants(String key, Map<String, String> headers) {
        Supplier<GetObjectAclResponse> request = () -> clients.retrying()
                .getObjectAcl(get -> get.bucket(bucket).key(key).versionId(versionId));
        GetObjectAclResponse acl = lookUp(versionId == null ? "s3:GetObjectAcl" : "s3:GetObjectVersionAcl", request)
                .orElse(null);
        if (acl == null || acl.grants().stream().allMatch(grant -> isOwnersFullControl(grant, acl))) {
            return;
        }
        for (Grant grant : acl.grants()) {
            String permission =
                    grant.permissionAsString().toLowerCase(Locale.ROOT).replace('_', '-');
            var to = grant.grantee();
            String grantee = to.uri() != null ? "uri=\"" + to.uri() + '"' : "id=\"" + to.id() + '"';
            headers.merge("x-amz-grant-" + permission, grantee, (first, next) -> first + ", " + next);
        }
    }

    private static boolean isOwnersFullControl(Grant grant, GetObjectAclResponse acl) {
        String owner = acl.owner() == null ? "" : requireNonNullElse(acl.owner().id(), "");
        return grant.permission() == Permission.FULL_CONTROL
                && grant.grantee().uri() == null
                && requireNonNullElse(grant.grantee().id(), "").equals(owner);
    }

    /** A retention that is asked for replaces the bucket's default, so the stronger of the two is asked for. */
    private void addRetention(String mode, Instant until, Instant storeTime, Map<String, String> headers) {
        Optional<DefaultRetention> standard = lookUp(
                        "s3:GetBucketObjectLockConfiguration",
                        () -> clients.retrying()
                                .getObjectLockConfiguration(get -> get.bucket(bucket))
                                .objectLockConfiguration())
                .map(ObjectLockConfiguration::rule)
                .map(ObjectLockRule::defaultRetention);
        Instant standardUntil = standard.map(rule -> storeTime
                        .atOffset(ZoneOffset.UTC)
                        .plusYears(requireNonNullElse(rule.years(), 0))
                        .plusDays(requireNonNullElse(rule.days(), 0))
                        .toInstant())
                .orElse(until);
        headers.put(
                LOCK_MODE,
                standard.map(DefaultRetention::modeAsString)
                        .filter("COMPLIANCE"::equals)
                        .orElse(mode));
        headers.put(RETAIN_UNTIL, Collections.max(List.of(until, standardUntil)).toString());
    }

    /** Empty if the store has no such feature, or the object has just gone, which the commit will notice. */
    private static <T> Optional<T> lookUp(String permission, Supplier<T> request) {
        try {
            return S3Errors.unless(List.of("NotImplemented", "NoSuchKey"), request);
        } catch (StoreRefusedException e) {
            throw STORE_REFUSED
                    .because(
                            "A write keeps the object's protections, and needs %s to read them. %s",
                            permission, e.getMessage())
                    .causedBy(e);
        }
    }
}

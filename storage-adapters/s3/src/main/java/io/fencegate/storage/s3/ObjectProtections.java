package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.storage.S3Headers;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.s3.model.DefaultRetention;
import software.amazon.awssdk.services.s3.model.GetObjectAclResponse;
import software.amazon.awssdk.services.s3.model.GetObjectTaggingResponse;
import software.amazon.awssdk.services.s3.model.Grant;
import software.amazon.awssdk.services.s3.model.ListObjectAnnotationsResponse;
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

    private static final Set<String> ARCHIVES = Set.of("GLACIER", "DEEP_ARCHIVE");
    private static final Set<String> NO_TIERS = Set.of("STANDARD", "REDUCED_REDUNDANCY");

    private static final List<String> IN_HEAD = List.of(
            "x-amz-server-side-encryption",
            "x-amz-server-side-encryption-aws-kms-key-id",
            "x-amz-server-side-encryption-context",
            "x-amz-server-side-encryption-bucket-key-enabled",
            S3Headers.STORAGE_CLASS,
            S3Headers.REDIRECT,
            S3Headers.EXPIRES,
            TAG_COUNT,
            ObjectLock.MODE,
            ObjectLock.RETAIN_UNTIL,
            ObjectLock.LEGAL_HOLD,
            ObjectLock.EVENT_HOLD,
            ObjectLock.HOLD_DAYS,
            ObjectLock.HOLD_YEARS);

    /** The headers of an answer to HEAD that {@link #read} needs. */
    static Map<String, String> shownBy(SdkHttpResponse head) {
        Map<String, String> shown = new HashMap<>();
        IN_HEAD.forEach(name -> head.firstMatchingHeader(name).ifPresent(value -> shown.put(name, value)));
        return shown;
    }

    /** Fails with {@code store-refused} if the gateway may not read one of them, because it could not keep it. */
    Map<String, String> read(String key, Map<String, String> shown, Instant storeTime) {
        StoreProfile store = clients.profile();
        if (store.has(Trait.ANNOTATIONS)) {
            requireNoAnnotations(key);
        }
        Map<String, String> headers = Encryption.replacedIn(shown, encryption(shown));
        if (headers.remove(TAG_COUNT) != null || !store.has(Trait.COUNTS_TAGS)) {
            addTags(key, headers);
        }
        if (!store.has(Trait.NO_ACLS)) {
            addGrants(key, headers);
        }
        // Only a lifecycle rule should move an object to where it cannot be read.
        String storageClass = shown.getOrDefault(S3Headers.STORAGE_CLASS, "STANDARD");
        if (ARCHIVES.contains(storageClass)
                || (store.has(Trait.TIERS_AS_CLASSES) && !NO_TIERS.contains(storageClass))) {
            headers.remove(S3Headers.STORAGE_CLASS);
        }
        headers.keySet().removeIf(name -> name.startsWith(ObjectLock.PREFIX));
        headers.putAll(ObjectLock.kept(shown, storeTime, this::defaultRetention));
        return headers;
    }

    /** A request's choice beats the bucket's. So SSE-S3, the weakest, is asked for only where there would be none otherwise. */
    Map<String, String> encryption(Map<String, String> shown) {
        return Encryption.isSseS3(shown) ? encryptionFor(shown) : Encryption.in(shown);
    }

    /** A request's choice is left to the bucket, unless it is of a stronger kind or names a key. */
    Map<String, String> encryptionFor(Map<String, String> asked) {
        StoreProfile store = clients.profile();
        if (!asked.containsKey(Encryption.HEADER) || (Encryption.isSseS3(asked) && store.has(Trait.ALWAYS_ENCRYPTS))) {
            return Map.of();
        }
        Map<String, String> standard = store.requiredHeaders().containsKey(Encryption.HEADER)
                ? Encryption.in(store.requiredHeaders())
                : lookUp("s3:GetEncryptionConfiguration", () -> Encryption.defaultOf(clients.retrying(), bucket))
                        .orElse(Map.of());
        Map<String, String> chosen = Encryption.asked(standard, asked);
        return chosen.equals(standard) ? Map.of() : chosen;
    }

    /** Fails with {@code store-refused} if tags are asked for that the object's next write would lose. */
    static void requireKeepsTags(StoreProfile store, String key, String tags) {
        if (!tags.isEmpty() && !store.has(Trait.TAGS_ON_UPLOADS)) {
            throw STORE_REFUSED.because(
                    "This store loses the tags of an upload, so '%s' cannot have any. Nothing was written.", key);
        }
    }

    /**
     * Whether the store has annotations. Others ignore the parameter and send the object, which must be XML for that.
     * A store that denies the request may have them.
     */
    boolean supportsAnnotations(String key) {
        return lookUp(
                        "s3:ListObjectAnnotations",
                        () -> S3Errors.unless(
                                List.of("MethodNotAllowed", "InvalidRequest", "InvalidArgument"),
                                () -> annotations(key)))
                .flatMap(Function.identity())
                .filter(list -> list.key() != null || list.hasAnnotations())
                .isPresent();
    }

    private ListObjectAnnotationsResponse annotations(String key) {
        return clients.retrying()
                .listObjectAnnotations(list ->
                        list.bucket(bucket).key(key).versionId(versionId).maxAnnotationResults(1));
    }

    /** They can be put only on an object that exists, so no write could keep them in one step. */
    private void requireNoAnnotations(String key) {
        if (lookUp("s3:ListObjectAnnotations", () -> annotations(key).annotations())
                .filter(found -> !found.isEmpty())
                .isPresent()) {
            throw STORE_REFUSED.because(
                    "The object '%s' has annotations, which a write or a copy cannot keep. Delete them with the store's own tools first.",
                    key);
        }
    }

    /** What {@link #read} is likely to give, without a request: the tags and grants that it gave earlier are kept. */
    static Map<String, String> guess(Map<String, String> shown, Map<String, String> earlier) {
        Map<String, String> headers = new HashMap<>(earlier);
        headers.keySet().removeAll(IN_HEAD);
        headers.putAll(shown);
        headers.remove(TAG_COUNT);
        headers.remove(ObjectLock.LEGAL_HOLD, "OFF");
        return Encryption.isSseS3(shown) && !Encryption.isSseS3(earlier)
                ? Encryption.replacedIn(headers, Map.of())
                : headers;
    }

    /** A retention is asked for by the store's clock, so no guess at it is right. */
    static boolean canBeGuessed(Map<String, String> protections) {
        return !protections.containsKey(ObjectLock.MODE);
    }

    Map<String, String> tags(String key) {
        return tagsIfReadable(key).orElseThrow(() -> UNAVAILABLE.because("S3 answered 200 without the object's tags."));
    }

    private Optional<Map<String, String>> tagsIfReadable(String key) {
        GetObjectTaggingResponse answer = lookUp(
                        versionId == null ? "s3:GetObjectTagging" : "s3:GetObjectVersionTagging",
                        () -> clients.retrying()
                                .getObjectTagging(
                                        get -> get.bucket(bucket).key(key).versionId(versionId)))
                .orElse(null);
        Map<String, String> tags = new TreeMap<>();
        if (answer != null) {
            answer.tagSet().forEach(tag -> tags.put(tag.key(), requireNonNullElse(tag.value(), "")));
        }
        return answer == null || answer.hasTagSet() ? Optional.of(tags) : Optional.empty();
    }

    private void addTags(String key, Map<String, String> headers) {
        if (clients.profile().has(Trait.TAGS_ON_UPLOADS)) {
            Optional.of(S3Headers.ofTags(tags(key)))
                    .filter(tags -> !tags.isEmpty())
                    .ifPresent(tags -> headers.put(S3Headers.TAGS, tags));

        } else if (tagsIfReadable(key).filter(Map::isEmpty).isEmpty()) {
            throw STORE_REFUSED.because(
                    "The object '%s' has tags, and this store loses the tags of an upload. Remove them first.", key);
        }
    }

    private Optional<GetObjectAclResponse> acl(String key) {
        return lookUp(
                versionId == null ? "s3:GetObjectAcl" : "s3:GetObjectVersionAcl",
                () -> clients.retrying()
                        .getObjectAcl(get -> get.bucket(bucket).key(key).versionId(versionId)));
    }

    /** The accounts that the object's ACL names. */
    Set<String> grantees(String key) {
        return acl(key).stream()
                .flatMap(acl -> acl.grants().stream())
                .flatMap(grant -> Stream.ofNullable(grant.grantee().id()))
                .collect(Collectors.toUnmodifiableSet());
    }

    /** The default ACL is not sent, because a bucket with ACLs turned off refuses any. */
    private void addGrants(String key, Map<String, String> headers) {
        GetObjectAclResponse acl = acl(key).orElse(null);

        if (acl == null || isStandard(acl)) {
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

    /** Whether only its owner has rights or, where the policy demands that, the bucket's owner too. */
    private boolean isStandard(GetObjectAclResponse acl) {
        String owner = acl.owner() == null ? "" : requireNonNullElse(acl.owner().id(), "");
        return acl.grants().stream().allMatch(grant -> {
            String account = requireNonNullElse(grant.grantee().id(), "");
            return grant.permission() == Permission.FULL_CONTROL
                    && grant.grantee().uri() == null
                    && (account.equals(owner) || clients.profile().controllers().contains(account));
        });
    }

    private Optional<DefaultRetention> defaultRetention() {
        return lookUp(
                        "s3:GetBucketObjectLockConfiguration",
                        () -> clients.retrying()
                                .getObjectLockConfiguration(get -> get.bucket(bucket))
                                .objectLockConfiguration())
                .map(ObjectLockConfiguration::rule)
                .map(ObjectLockRule::defaultRetention);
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

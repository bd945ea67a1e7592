package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Body;
import io.fencegate.storage.Failures;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.S3Headers;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The attributes and protections that a write gives its object: those of the old object, where it sets none. */
record Replacement(Attributes attributes, Map<String, String> protections) {
    static final Replacement NONE = new Replacement(Attributes.NONE, Map.of());

    /** The S3 encryption clients keep an object's data key in one of these entries. */
    private static final List<String> CLIENT_SIDE_KEYS = List.of("x-amz-key", "x-amz-key-v2", "x-amz-3");

    /**
     * Fails with {@code store-refused} if a protection cannot be kept.
     *
     * @param source the object that the version is a copy of, if it is one
     */
    static Replacement of(
            FilePath path, Bucket.Head head, NewVersion version, Bucket.@Nullable StoredObject source, Bucket bucket) {
        Bucket.StoredObject old = head.object();
        Attributes after =
                attributesAfter(path, old == null ? Attributes.NONE : old.info().attributes(), version);
        Map<String, String> asked = version.changes().s3Headers();
        ObjectProtections.requireKeepsTags(bucket.profile(), path.key(), asked.getOrDefault(S3Headers.TAGS, ""));
        Map<FilePath, Map<String, String>> protections = new LinkedHashMap<>();
        if (old != null) {
            protections.put(path, kept(bucket.protections(path.key(), old, head.storeTime()), version));
        }
        Map<String, String> encryption = Map.of();
        if (source != null && version.body() instanceof Body.Copy copy) {
            if (old == null) {
                protections.put(copy.source(), ofSource(copy.source(), source, head, version, bucket));
            } else if (version.changes().resets().contains(AttributeChanges.Reset.TAGS)) {
                Map<String, String> ofSource = ofSource(copy.source(), source, head, version, bucket);
                Optional.ofNullable(ofSource.get(S3Headers.TAGS))
                        .ifPresent(tags -> requireNonNull(protections.get(path)).put(S3Headers.TAGS, tags));
                encryption = ofSource;
            } else {
                encryption = bucket.encryption(source);
            }
        }
        for (FilePath file : version.partSources()) {
            protections.computeIfAbsent(
                    file,
                    same -> ofSource(
                            file,
                            Optional.ofNullable(bucket.head(file.key()).object())
                                    .orElseThrow(() -> Failures.sourceChanged(file)),
                            head,
                            version,
                            bucket));
        }
        Function<FilePath, Map<String, String>> of = file -> protections.getOrDefault(file, kept(Map.of(), version));
        Map<String, String> own = of.apply(version.protectedLike(
                path, old != null, (one, other) -> isNoWider(of.apply(one), of.apply(other), old == null)));
        Map<String, String> strongest = Stream.concat(protections.values().stream(), Stream.of(encryption))
                .reduce(own, Encryption::stronger);
        return new Replacement(
                after, Encryption.replacedIn(own, Encryption.asked(strongest, bucket.encryptionFor(asked))));
    }

    private static Map<String, String> ofSource(
            FilePath file, Bucket.StoredObject object, Bucket.Head head, NewVersion version, Bucket bucket) {
        return kept(bucket.protections(file.key(), asSource(object), head.storeTime()), version);
    }

    /** Tags and KMS keys decide who can read too, so a new file must have those of all its sources. */
    private static boolean isNoWider(Map<String, String> one, Map<String, String> other, boolean isNew) {
        return (!isNew
                        || Stream.of(S3Headers.TAGS, Encryption.KEY)
                                .allMatch(name -> !other.containsKey(name)
                                        || other.get(name).equals(one.get(name))))
                && one.keySet().stream()
                        .filter(name -> name.startsWith("x-amz-grant-"))
                        .allMatch(name -> Objects.equals(one.get(name), other.get(name)));
    }

    /** Equal, but for the end of a retention under an event hold, which moves on with the clock. */
    boolean isLike(Replacement other) {
        return attributes.equals(other.attributes) && steadyProtections().equals(other.steadyProtections());
    }

    private Map<String, String> steadyProtections() {
        Map<String, String> steady = new HashMap<>(protections);
        if (steady.containsKey(ObjectLock.EVENT_HOLD)) {
            steady.remove(ObjectLock.RETAIN_UNTIL);
        }
        return steady;
    }

    /** What {@link #of} would give for a version that is no copy, if the object had those attributes and protections, or for null did not exist. */
    static Optional<Replacement> guess(@Nullable Replacement present, FilePath path, NewVersion version) {
        Replacement before = requireNonNullElse(present, NONE);
        try {
            return Optional.of(new Replacement(
                            attributesAfter(path, before.attributes, version), kept(before.protections, version)))
                    .filter(guessed -> ObjectProtections.canBeGuessed(guessed.protections)
                            && !version.changes().s3Headers().containsKey(Encryption.HEADER));
        } catch (ProblemException leftToTheRealObject) {
            return Optional.empty();
        }
    }

    /** A generous estimate of its size in memory. */
    int bytes() {
        return Stream.<Map<?, String>>of(attributes.headers(), attributes.metadata(), protections)
                .flatMap(map -> map.values().stream())
                .mapToInt(value -> 256 + value.length())
                .sum();
    }

    private static Attributes attributesAfter(FilePath path, Attributes before, NewVersion version) {
        boolean copy = version.body() instanceof Body.Copy;
        Attributes after = version.attributesAfter(before);
        Map<String, String> brought =
                copy ? after.metadata() : version.changes().metadata();
        for (String key : CLIENT_SIDE_KEYS) {
            if (before.metadata().containsKey(key) && !brought.containsKey(key)) {
                throw STORE_REFUSED.because(
                        "'%s' was encrypted by its client, and the gateway cannot do the same. Send the new version's own %s, or delete the file first.",
                        path, key);
            }
        }
        return after;
    }

    /** Those protections, with what the version resets or asks for. Its encryption is decided apart. */
    private static Map<String, String> kept(Map<String, String> protections, NewVersion version) {
        Map<String, String> kept = new HashMap<>(protections);
        for (AttributeChanges.Reset reset : version.changes().resets()) {
            kept.keySet().removeIf(name -> switch (reset) {
                case ATTRIBUTES -> name.equals(S3Headers.EXPIRES) || name.equals(S3Headers.REDIRECT);
                case GRANTS -> name.startsWith("x-amz-grant-");
                case TAGS -> false;
                case STORAGE_CLASS -> name.equals(S3Headers.STORAGE_CLASS);
            });
        }
        Encryption.replacedIn(version.changes().s3Headers(), Map.of())
                .forEach((name, value) -> kept.compute(name, (same, old) -> value.isEmpty() ? null : value));
        return kept;
    }

    /**
     * A retention or a hold is on one version of one object. On a copy, nobody might be able to take it off again.
     * The storage class of an old version may be a lifecycle rule's for old versions.
     */
    private static Bucket.StoredObject asSource(Bucket.StoredObject object) {
        Map<String, String> headers = new HashMap<>(object.protectionHeaders());
        headers.keySet()
                .removeIf(name -> name.startsWith(ObjectLock.PREFIX)
                        || (object.versionId() != null && name.equals(S3Headers.STORAGE_CLASS)));
        return new Bucket.StoredObject(object.s3Etag(), object.info(), headers, object.versionId());
    }
}

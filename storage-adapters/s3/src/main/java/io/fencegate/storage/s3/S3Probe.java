package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static io.fencegate.storage.s3.Checks.expect;

import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.storage.S3Headers;
import io.fencegate.storage.Stamp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Tries, on keys of its own, each behaviour that the protocol relies on, and adds to the store's {@link StoreProfile} how it
 * does them. Several S3-compatible stores accept conditions and then ignore them, which would make every fence a no-op.
 */
record S3Probe(Bucket bucket, String folder, Checks checks) {
    private static final int RACES = 3;

    /** For a store that holds only leases. Each check fails with {@code store-refused} if the store does not pass it. */
    void conditionalPuts() {
        TrialObject object = object("put");
        checks.require("a PUT with If-None-Match fails if the object exists", () -> {
            object.write("first");
            expect(bucket.put(object.key(), "second", null).isEmpty(), "It answered with success.");
            expect(object.text().equals("first"), "It refused the PUT, and stored it.");
        });
        checks.require("a PUT with the right If-Match succeeds", () -> {
            if (bucket.put(object.key(), "third", object.etag()).isEmpty()) {
                adopt(Trait.BARE_ETAGS);
            }
            object.write("fourth");
        });
        checks.require("a PUT with a wrong If-Match fails", () -> {
            expect(bucket.put(object.key(), "fifth", TrialObject.WRONG_ETAG).isEmpty(), "It answered with success.");
            expect(object.text().equals("fourth"), "It refused the PUT, and stored it.");
        });
        checks.require("of racing conditional PUTs, exactly one wins", () -> {
            object("race").race(null);
            for (int race = 0; race < RACES; race++) {
                object.race(object.etag());
            }
        });
    }

    /** For a store that holds files, after {@link #conditionalPuts}. */
    void changes() {
        singleUseUploads();
        if (!bucket.profile().has(Trait.TAGS_ON_UPLOADS)) {
            checks.require("an upload keeps its tags, or files with tags are left alone", this::tagsOnUploads);
        }
        checks.require("a copy inside the store works, or is refused", this::copyConditions);
        checks.require("files and folders of one name are told apart, or refused", this::nestedKeys);
        expiringDeletes();
    }

    private void singleUseUploads() {
        TrialObject object = object("upload");
        checks.require("an upload commits with its metadata", () -> {
            object.write("before");
            object.complete(stageFirst(object), "first");
        });
        checks.require("an upload whose condition fails is refused, or else applies whole", () -> {
            Bucket.Upload staged = object.stage("misplaced", "misplaced");
            bucket.complete(object.key(), new Bucket.Upload(staged.id(), staged.partEtags(), TrialObject.WRONG_ETAG));
            if (!object.isWrittenBy("misplaced")) {
                adopt(Trait.CONDITIONAL_COMPLETIONS);
                object.abort(staged.id());
            }
        });
        checks.require("an aborted upload leaves the list of uploads, and cannot be completed", () -> {
            // With the object's own bytes, so that a store which answers by comparing ETags is found out.
            object.complete(object.stage("same", "same"), "same");
            Bucket.Upload aborted = object.stage("aborted", "same");
            boolean listed = bucket.uploadExists(object.key(), aborted.id());
            expect(object.abort(aborted.id()), "The upload was still listed ten seconds after its abort.");
            expect(listed, "An open upload was not listed.");
            if (!(bucket.complete(object.key(), aborted) instanceof Bucket.Completion.Done)) {
                adopt(Trait.TRUE_COMPLETIONS);
            }
            expect(object.isWrittenBy("same"), "The aborted upload was applied.");
        });
        checks.require("a replayed CompleteMultipartUpload does not apply again", () -> {
            object.write("before");
            Bucket.Upload upload = object.stage("replayed", "uploaded");
            object.complete(upload, "replayed");
            // The same bytes as before bring the same ETag back, so the replay's condition holds again.
            object.write("before");
            // Stores answer a replay with 200, 404, 409, 412 or 500. Only what the object then holds counts.
            bucket.complete(object.key(), upload);
            expect(object.text().equals("before"), "It replaced a later write.");
        });
    }

    private Bucket.Upload stageFirst(TrialObject object) {
        try {
            return object.stage("first", "first");
        } catch (StoreRefusedException denied) {
            if (bucket.profile().requiredHeaders().isEmpty()) {
                throw denied;
            }
            adopt(Trait.POLICY_ON_PARTS);
            return object.stage("first", "first");
        }
    }

    private void tagsOnUploads() {
        TrialObject object = object("tagged");
        Attempted.of(() -> {
                    object.complete(object.stage("tagged", "tagged", Map.of(S3Headers.TAGS, "kept=yes")), "tagged");
                    return bucket.tags(object.key());
                })
                .ifSucceeded(tags -> {
                    if (tags.equals(Map.of("kept", "yes"))) {
                        adopt(Trait.TAGS_ON_UPLOADS);
                    }
                });
    }

    private void copyConditions() {
        TrialObject source = object("source%41");
        TrialObject copy = object("copy");
        source.write("source");
        String upload = bucket.createUpload(copy.key(), Replacement.NONE, new Stamp("copy", false, null, null));
        try {
            Predicate<String> copies = etag -> bucket.copyParts(
                            copy.key(), upload, List.of(new Bucket.Source(source.key(), "source".length(), etag, null)))
                    .isPresent();
            if (!copies.test(source.etag())) {
                // The conditions of such a store are left untried, and so untrusted.
                adopt(Trait.DECODES_SOURCES_TWICE);
            } else if (!copies.test(TrialObject.WRONG_ETAG)) {
                adopt(Trait.CONDITIONAL_COPIES);
            }

        } catch (StoreRefusedException noCopies) {
            // Each copy will be refused in the store's own words.
        } finally {
            bucket.abort(copy.key(), upload);
        }
    }

    private void nestedKeys() {
        TrialObject file = object("file");
        file.write("file");
        try {
            bucket.put(file.key() + "/nested", "nested", null);
            if (bucket.firstKeys(file.key(), 2).keys().size() == 2) {
                return;
            }
        } catch (StoreRefusedException refused) {
            // The store keeps them apart by itself, but not in words that a caller could act on.
        }
        adopt(Trait.FOLDERS);
    }

    private void expiringDeletes() {
        TrialObject object = object("delete");
        checks.require("a DELETE with an expired signature fails", () -> {
            object.write("doomed");
            Attempted.of(() -> object.delete(Settler.VALIDITY.plusSeconds(2)));
            expect(object.text().equals("doomed"), "It deleted the object.");
        });
        checks.require("a presigned DELETE succeeds", () -> {
            try {
                expect(
                        object.delete(Duration.ZERO) instanceof Bucket.Outcome.Done,
                        "It took a fresh signature for an expired one.");
            } catch (StoreRefusedException denied) {
                throw STORE_REFUSED.because(
                        "%s Fenced deletes are presigned. The gateway needs s3:DeleteObject, and an exception from any bucket policy that denies query-string signatures (s3:authType).",
                        denied.getMessage());
            }
            expect(object.text().isEmpty(), "It answered with success, and the object was still there.");
        });
    }

    private TrialObject object(String name) {
        return new TrialObject(bucket, folder + name);
    }

    private void adopt(Trait trait) {
        bucket.adopt(bucket.profile().with(trait));
    }
}

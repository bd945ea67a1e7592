package io.fencegate.storage.s3;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.internal.http.Download;
import io.fencegate.internal.http.Upload;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.ThrottledException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Body;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.Span;
import io.fencegate.storage.Stamp;
import io.fencegate.storage.explore.Port;
import io.fencegate.storage.explore.Port.Call;
import io.fencegate.storage.explore.Port.Effect;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Sends each request through a {@link Port} to an {@link S3World}. Tests override methods to weaken it. */
class FakeBucket implements Bucket {
    private static final Map<S3World.Item, StoredObject> DESCRIBED = new ConcurrentHashMap<>();

    /** It has no secret, so only the history names writers. */
    private static final ObjectMetadata METADATA = new ObjectMetadata(new WriterCipher());

    final Port<S3World> port;
    private final Set<String> failedOnce = new HashSet<>();
    private long lastTimeSeen;

    private int order;

    private StoreProfile profile;

    FakeBucket(Port<S3World> port, S3World.Flavor flavor) {
        this(port, flavor, S3Subject.GUESSES_FIRST);
    }

    FakeBucket(Port<S3World> port, S3World.Flavor flavor, int order) {
        this.port = port;
        this.profile = flavor.profile;
        this.order = order;
    }

    @Override
    public StoreProfile profile() {
        return profile;
    }

    @Override
    public void adopt(StoreProfile probed) {
        profile = probed;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    <R> R change(String name, Function<S3World, Effect<S3World>> effect, UnaryOperator<S3World> slowStart) {
        return (R) port.send(new Call<>(name, true, false, effect, slowStart));
    }

    /** Every step of a schedule replays all earlier replies, so this is worth keeping. */
    private static StoredObject describe(S3World.Item item) {
        return DESCRIBED.computeIfAbsent(
                item,
                same -> METADATA.describe(
                        item.etag(),
                        item.text().length(),
                        Instant.EPOCH,
                        Map.of(),
                        item.stamp() == null ? Map.of() : METADATA.of(Attributes.NONE, item.stamp()),
                        Map.of()));
    }

    private Optional<S3World.Item> item(String name, String key) {
        return port.read(name, world -> Optional.ofNullable(world.items().get(key)));
    }

    @Override
    public Optional<Document> get(String key) {
        return item("gets the record", key).map(item -> new Document(item.text(), item.etag()));
    }

    @Override
    public Optional<String> put(String key, String text, String expectedEtag) {
        return change("swaps the record", world -> world.put(key, text, expectedEtag), null);
    }

    @Override
    public Head head(String key) {
        record Reply(S3World.Item item, long seconds) {}
        Reply reply = port.read("heads", world -> new Reply(world.items().get(key), world.seconds()));
        lastTimeSeen = reply.seconds();
        return new Head(reply.item() == null ? null : describe(reply.item()), Instant.ofEpochSecond(reply.seconds()));
    }

    @Override
    public List<ObjectVersion> versions(String key, String afterId, int limit) {
        return List.of();
    }

    @Override
    public Optional<StoredObject> headVersion(String key, String versionId) {
        return Optional.empty();
    }

    @Override
    public Optional<Download> open(String key, Span span) {
        return item("gets the object", key)
                .map(item -> new Download(
                        describe(item), new ByteArrayInputStream(item.text().getBytes(UTF_8))));
    }

    @Override
    public Map<String, String> protections(String key, StoredObject object, Instant storeTime) {
        return Map.of();
    }

    @Override
    public Map<String, String> encryption(StoredObject object) {
        return Map.of();
    }

    @Override
    public String createUpload(String key, Replacement replacement, Stamp stamp) {
        S3World.Staged upload = new S3World.Staged("upload of " + stamp.writeId(), key, stamp, "", false);
        return change(
                "creates an upload",
                world -> new Effect<>(
                        world.withUploads(Stream.concat(world.uploads().stream(), Stream.of(upload))), upload.id()),
                null);
    }

    @Override
    public List<String> uploadParts(String key, String uploadId, Body body) {
        String text = new String(((Body.Bytes) body).bytes(), UTF_8);
        UnaryOperator<S3World.Staged> fill = upload -> upload.id().equals(uploadId)
                ? new S3World.Staged(uploadId, key, upload.stamp(), text, upload.overtaken())
                : upload;
        return change(
                "uploads a part",
                world -> new Effect<>(
                        world.withUploads(world.uploads().stream().map(fill)),
                        world.upload(uploadId).isPresent() ? List.of(Secrets.digest(text)) : Port.FAILURE),
                null);
    }

    @Override
    public Optional<List<String>> copyParts(String key, String uploadId, List<Source> sources) {
        // Only the probe copies here. A copy commits as any write does.
        return Optional.empty();
    }

    @Override
    public String putWhole(Supplier<String> key, Body body, Map<String, String> headers) {
        throw new AssertionError("Parts need no fence, and are tested on MinIO");
    }

    @Override
    public void purge(String prefix) {
        throw new AssertionError("Parts need no fence, and are tested on MinIO");
    }

    @Override
    public Map<String, String> tags(String key) {
        return Map.of();
    }

    @Override
    public Completion complete(String key, Upload upload) {
        try {
            Object reply = change(
                    "completes " + upload.id(),
                    world -> world.complete(key, upload),
                    world -> world.startCompleting(upload));
            if (reply instanceof Completion completion) {
                return completion;
            }
            // The second error is given as a final one. That ends the retries, which would only multiply the schedules.
            return new Completion.Failed(
                    failedOnce.add(upload.id()) || port.isAlone()
                            ? S3Errors.of(500, "InternalError", "")
                            : STORE_REFUSED.because("S3 answered 500 again."));

        } catch (ThrottledException | StoreRefusedException answer) {
            return new Completion.Failed(answer);
        }
    }

    @Override
    public void abort(String key, String uploadId) {
        backOff(1);
        change("aborts " + uploadId, world -> new Effect<>(world.abort(uploadId), true), null);
    }

    @Override
    public boolean uploadExists(String key, String uploadId) {
        backOff(1);
        return port.read("lists uploads", world -> world.upload(uploadId).isPresent());
    }

    @Override
    public List<OpenUpload> openUploads() {
        return port.read(
                "lists all uploads",
                world -> world.uploads().stream()
                        .map(upload -> new OpenUpload(upload.key(), upload.id()))
                        .toList());
    }

    @Override
    public Outcome sendOnce(String key, Expiring request, Instant signedAt, Duration validFor) {
        long deadline = signedAt.plus(validFor).getEpochSecond();
        var running =
                new S3World.RunningExpiring(key, conditionOf(request), resultOf(request), port.operation(), deadline);
        Predicate<S3World> valid = world -> world.seconds() <= deadline;
        return change(
                request instanceof Expiring.Put ? "puts" : "deletes",
                world -> valid.test(world) ? world.carryOut(running) : new Effect<>(world, Outcome.NotDone.EXPIRED),
                world -> valid.test(world) ? world.withRunning(running, true) : world);
    }

    private static String conditionOf(Expiring request) {
        return request instanceof Expiring.Put put ? put.condition() : ((Expiring.Delete) request).etag();
    }

    private static S3World.Item resultOf(Expiring request) {
        if (!(request instanceof Expiring.Put put)) {
            return null;
        }
        String text = new String(put.content().bytes(), UTF_8);
        return new S3World.Item(text, Secrets.digest(text), put.stamp());
    }

    @Override
    public void requireOwner(String account) {}

    @Override
    public Map<String, String> encryptionFor(Map<String, String> asked) {
        return Map.of();
    }

    /** Only for the probe and the checks for room, which need neither folders nor a second page. */
    @Override
    public Page list(String prefix, boolean delimited, Start start, int limit) {
        return port.read(
                "lists",
                world -> new Page(
                        world.items().keySet().stream()
                                .filter(key -> key.startsWith(prefix)
                                        && key.compareTo(requireNonNullElse(start.afterKey(), "")) > 0)
                                .sorted()
                                .limit(limit)
                                .map(key -> new Listed(key, ListPage.Entry.named(key)))
                                .toList(),
                        null));
    }

    /** Each step here is one request, so one after the other is all that side by side can come to. */
    @Override
    public void together(List<Runnable> steps) {
        List<Runnable> ordered = new ArrayList<>(steps);
        if (steps.size() > 1) {
            if ((order & 1) == 1) {
                Collections.reverse(ordered);
            }
            order = Integer.rotateRight(order, 1);
        }
        List<RuntimeException> failures = new ArrayList<>();
        for (Runnable step : ordered) {
            try {
                step.run();
            } catch (RuntimeException e) {
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** Outlasts a whole delete, unless time has passed anyway. The looks in between would all find the same. */
    @Override
    public void pause(Duration duration) {
        long since = lastTimeSeen;
        port.send(new Call<>(
                "waits",
                false,
                false,
                world -> new Effect<>(
                        world.seconds() > since ? world : world.tick().tick(), true),
                null));
    }

    @Override
    public List<String> children(String folder) {
        // Asked only whether a folder is a storage root of its own, which none is here.
        return List.of();
    }

    /** With nobody else to schedule, a completion that is running ends during the pause. */
    @Override
    public void backOff(int failures) {
        if (port.isAlone()) {
            change("waits", world -> new Effect<>(world.withCompletionsFinished(), true), null);
        }
    }

    @Override
    public void close() {}
}

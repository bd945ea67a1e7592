package io.fencegate.storage.s3;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.explore.Port;
import io.fencegate.storage.explore.Subject;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The real S3 adapter on a fake of AWS, MinIO or Ceph.
 *
 * @param order one bit for each pair of requests that a gateway sends side by side, which is set if the second arrives first
 */
public record S3Subject(S3World.Flavor flavor, int order) implements Subject<S3World> {
    /** The GET comes before the swap that confirms it, and the upload before the HEAD that does. */
    static final int GUESSES_FIRST = -1;

    private static final Pattern DEADLINE = Pattern.compile("\"deadline\":\"([^\"]+)\"");

    public S3Subject(S3World.Flavor flavor) {
        this(flavor, GUESSES_FIRST);
    }

    static FileStore on(Bucket bucket, Supplier<String> ids) {
        return new S3Store(bucket, "", new WriterCipher(), ids);
    }

    @Override
    public S3World empty() {
        return S3World.empty(flavor);
    }

    @Override
    public FileStore store(Port<S3World> port, Supplier<String> ids) {
        return on(new FakeBucket(port, flavor, order), ids);
    }

    @Override
    public String version(S3World world, FilePath path) {
        S3World.Item item = world.items().get(path.key());
        return item == null
                ? ABSENT + world.deletedBy().getOrDefault(path.key(), "nobody@0")
                : item.stamp().receipt();
    }

    /** Time matters only while a delete is recorded, and the loss of an upload only while that upload is. */
    @Override
    public Map<String, S3World> ownSteps(S3World world) {
        Map<String, S3World> steps = new TreeMap<>();
        String record = world.items().entrySet().stream()
                .filter(item -> item.getKey().startsWith(FilePath.RESERVED))
                .map(item -> item.getValue().text())
                .collect(Collectors.joining());
        if (DEADLINE.matcher(record)
                .results()
                .anyMatch(deadline -> !Instant.parse(deadline.group(1)).equals(FenceRecord.SPENT)
                        && world.seconds() <= Instant.parse(deadline.group(1)).getEpochSecond())) {
            steps.put("time passes", world.tick());
        }
        world.running().forEach(request -> steps.put("the store finishes " + request, world.finish(request)));
        for (S3World.Staged upload : world.uploads()) {
            if (world.running().isEmpty() && record.contains('"' + upload.id() + '"')) {
                steps.put(upload.id() + " vanishes", world.abort(upload.id()));
            }
        }
        return steps;
    }

    @Override
    public String toString() {
        return "S3 as " + flavor.profile.name();
    }
}

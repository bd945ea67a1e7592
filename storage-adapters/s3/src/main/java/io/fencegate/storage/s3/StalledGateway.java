package io.fencegate.storage.s3;

import static io.fencegate.storage.s3.Checks.expect;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.fencegate.internal.Parallel;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.CopySource;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.StagedChange;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs the real protocol on a real store as two gateways would. The old one stalls before one of its requests, a newer
 * token reads the file and perhaps writes it, and the old one goes on.
 */
record StalledGateway(Bucket bucket, Change change) {
    private static final Fence FIRST = new Fence(1, "first", "");
    private static final Fence OLD = new Fence(2, "old", "");
    private static final Fence NEW = new Fence(3, "new", "");
    private static final Attribution BY =
            new Attribution(ChangeType.WRITE, new WriterInfo("check-storage", "", 0, Instant.EPOCH), List.of());
    private static final String BEFORE = "before";
    private static final String LATE = "late";
    private static final int AT_ONCE = 8;

    /** These send no request. */
    private static final Set<String> LOCAL_CALLS = Set.of("profile", "pause", "backOff");

    enum Change {
        WRITE("a write"),
        COPY("a copy"),
        MULTIPART_UPLOAD("a multipart upload"),
        DELETE("a delete");

        final String title;

        Change(String title) {
            this.title = title;
        }
    }

    /** @param rewrites whether the newer token writes the file's first bytes again, which brings their ETag back */
    private record Stall(int request, boolean rewrites) {}

    /** For use inside a check. */
    void atEachRequest() {
        int requests = new Run(new Stall(Integer.MAX_VALUE, false)).check();
        Parallel.forEach(
                IntStream.range(0, requests)
                        .boxed()
                        .flatMap(request -> Stream.of(new Stall(request, false), new Stall(request, true)))
                        .iterator(),
                AT_ONCE,
                RuntimeException.class,
                stall -> new Run(stall).check());
    }

    private static FileStore gateway(Bucket through) {
        return new S3Store(through, "", new WriterCipher(), Secrets::random);
    }

    private static NewVersion version(Body body) {
        return new NewVersion(body, AttributeChanges.NONE, null, List.of(), BY);
    }

    private static Body.Bytes bytes(String text) {
        return new Body.Bytes(text.getBytes(UTF_8));
    }

    private final class Run {
        private final Stall stall;
        private final String name = Secrets.random();
        private final FilePath path = new FilePath(name);
        private final FileStore newer = gateway(bucket);
        private int requests;
        private String stalledAt = "";
        private String seenByNewer = "";
        private String leftByNewer = "";

        Run(Stall stall) {
            this.stall = stall;
        }

        /** Gives the number of the old gateway's requests. */
        int check() {
            write(path, FIRST, BEFORE);
            Function<FileStore, StagedChange<?>> stage = prepare();
            Attempted<Object> outcome =
                    Attempted.of(() -> stage.apply(gateway(stalling())).commit());
            ProblemException failure = outcome.failure();
            String result = change == Change.DELETE ? "" : LATE;
            if (stalledAt.isEmpty()) {
                outcome.orElseThrow();
                expect(text().equals(result), "It was acknowledged, and had not applied.");
                return requests;
            }
            String where = "It stalled before its request " + (stall.request() + 1) + " (" + stalledAt + ")";
            expect(presentVersion().equals(leftByNewer), where + ", and changed the file after the newer token.");
            expect(failure != null || seenByNewer.equals(result), where + ", was acknowledged, and had not applied.");
            expect(
                    failure == null || failure instanceof CommitUnknownException || seenByNewer.equals(BEFORE),
                    where + ", was refused, and had applied.");
            return requests;
        }

        private Function<FileStore, StagedChange<?>> prepare() {
            return switch (change) {
                case WRITE ->
                    old -> {
                        old.raise(path, OLD);
                        return old.stageWrite(path, OLD, version(bytes(LATE)), ChangeCondition.NONE);
                    };
                case COPY -> {
                    FilePath source = new FilePath(name + ".source");
                    write(source, FIRST, LATE);
                    yield old -> old.stageCopy(CopySource.of(source), path, OLD, null, BY, ChangeCondition.NONE);
                }
                case MULTIPART_UPLOAD -> {
                    newer.uploadArea().put(name, path, null, Map.of(), bytes(LATE), () -> "part");
                    Body parts = new Body.Parts(
                            name, newer.uploadArea().items(name, ""), List.of(), InputStream.nullInputStream());
                    yield old -> old.stageWrite(path, OLD, version(parts), ChangeCondition.NONE);
                }
                case DELETE -> old -> old.stageDelete(path, OLD, BY, ChangeCondition.NONE);
            };
        }

        /** The bucket, with its requests sent one by one and counted. */
        private Bucket stalling() {
            InvocationHandler handler = (proxy, method, arguments) -> {
                if (method.getName().equals("together")) {
                    ((List<?>) arguments[0]).forEach(step -> ((Runnable) step).run());
                    return null;
                }
                if (!LOCAL_CALLS.contains(method.getName()) && requests++ == stall.request()) {
                    overtake();
                    stalledAt = method.getName();
                }
                try {
                    return method.invoke(bucket, arguments);
                } catch (InvocationTargetException e) {
                    throw requireNonNull(e.getCause());
                }
            };
            return (Bucket)
                    Proxy.newProxyInstance(Bucket.class.getClassLoader(), new Class<?>[] {Bucket.class}, handler);
        }

        private void overtake() {
            newer.raise(path, NEW);
            seenByNewer = text();
            if (stall.rewrites()) {
                write(path, NEW, BEFORE);
            }
            leftByNewer = presentVersion();
        }

        private void write(FilePath file, Fence fence, String text) {
            newer.raise(file, fence);
            newer.stageWrite(file, fence, version(bytes(text)), ChangeCondition.NONE)
                    .commit();
        }

        private String text() {
            return new TrialObject(bucket, name).text();
        }

        private String presentVersion() {
            return newer.stat(path).map(FileInfo::etag).orElse("");
        }
    }
}

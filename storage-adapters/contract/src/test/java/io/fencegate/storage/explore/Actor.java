package io.fencegate.storage.explore;

import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.internal.http.Call;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.ProblemException;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.FileStoreContract;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A gateway that runs a few operations with one token, and one point in its life.
 *
 * <p>The adapter is deterministic, so an actor is just the replies that it has had. To find its next request, the
 * real code runs again from the start on those replies. That needs no threads, and lets equal states be merged.
 */
public final class Actor<W> {
    public enum Op {
        READ,
        /** Always the same bytes, so that content returns to what it was. */
        WRITE,
        /** A write with If-Match or If-None-Match, from the actor's last read. */
        UPDATE,
        DELETE,
        /** Adds one edit key, the same for all actors, unless it has applied. */
        EDIT
    }

    public record Script(long token, List<Op> ops) {}

    enum Outcome {
        APPLIED,
        REFUSED,
        UNKNOWN,
        /** It succeeded and had nothing to change. */
        OBSERVED,
        FOUND_KEY
    }

    record Result(String operation, long token, Outcome outcome) {}

    static final String KEY = "key";

    /** Unwinds the adapter at its first request that has no reply yet. */
    private static final class Suspended extends Error {
        private static final long serialVersionUID = 1;

        Suspended() {
            super(null, null, false, false);
        }
    }

    final String name;
    final List<Result> results = new ArrayList<>();

    /** Null when the script has ended. */
    Port.Call<W> next;

    /** The actor and its next request, as a schedule names them. */
    String nextStep;

    private final Subject<W> subject;
    private final Script script;
    private final List<Object> replies;
    private final Map<Object, Actor<W>> successors = new HashMap<>();
    private String operation;
    private FileInfo lastRead;

    Actor(String name, Subject<W> subject, Script script, List<Object> replies) {
        this.name = name;
        this.subject = subject;
        this.script = script;
        this.replies = replies;
        AtomicInteger ids = new AtomicInteger();
        FileStore store = subject.store(replayingPort(), () -> name + ids.incrementAndGet());
        try {
            for (int i = 0; i < script.ops().size(); i++) {
                operation = name + i + "@" + script.token();
                results.add(new Result(
                        operation, script.token(), attempt(script.ops().get(i), store)));
            }
        } catch (Suspended atTheNextRequest) {
            nextStep = name + " " + next.name();
        }
    }

    Actor<W> after(Object reply) {
        return successors.computeIfAbsent(
                reply,
                key -> new Actor<>(
                        name,
                        subject,
                        script,
                        Stream.concat(replies.stream(), Stream.of(reply)).toList()));
    }

    private Port<W> replayingPort() {
        Iterator<Object> recorded = replies.iterator();
        return new Port<>() {
            @Override
            public Object send(Call<W> call) {
                if (recorded.hasNext()) {
                    return Port.unwrap(recorded.next());
                }
                next = next == null ? call : next;
                throw new Suspended();
            }

            @Override
            public String operation() {
                return operation;
            }
        };
    }

    private Outcome attempt(Op op, FileStore store) {
        try {
            return run(op, store, new Fence(script.token(), "lease" + script.token(), ""));
        } catch (CommitUnknownException e) {
            return Outcome.UNKNOWN;
        } catch (ProblemException e) {
            return Outcome.REFUSED;
        }
    }

    /** Nobody asks a lock service: every lease is taken for live, which is the worst case for the fence. */
    private Outcome run(Op op, FileStore store, Fence fence) {
        return switch (op) {
            case READ -> {
                store.raise(Subject.PATH, fence);
                lastRead =
                        store.open(Subject.PATH, Span.ALL).map(OpenFile::info).orElse(null);
                yield Outcome.OBSERVED;
            }
            case WRITE -> write(store, fence, "", List.of(), current -> {});
            case UPDATE ->
                write(
                        store,
                        fence,
                        " over "
                                + (lastRead == null
                                        ? Subject.ABSENT
                                        : lastRead.stamp().receipt().split(" ", 2)[0]),
                        List.of(),
                        current -> {
                            if (!Objects.equals(
                                    current == null ? null : current.etag(),
                                    lastRead == null ? null : lastRead.etag())) {
                                throw PRECONDITION_FAILED.because("changed");
                            }
                        });
            case DELETE -> {
                yield store.stageDelete(Subject.PATH, fence, ChangeCondition.NONE)
                                .commit()
                        ? Outcome.APPLIED
                        : Outcome.OBSERVED;
            }
            case EDIT ->
                store.editKeys(Subject.PATH, fence).keys().contains(KEY)
                        ? Outcome.FOUND_KEY
                        : write(store, fence, " " + KEY, List.of(KEY), current -> {});
        };
    }

    private Outcome write(FileStore store, Fence fence, String note, List<String> keys, ChangeCondition condition) {
        FileStoreContract.stageAndCommit(
                () -> store.stageWrite(Subject.PATH, fence, version(operation + note, keys), condition));
        return Outcome.APPLIED;
    }

    static NewVersion version(String receipt, List<String> keys) {
        return new NewVersion(new Body.Bytes("same bytes".getBytes(UTF_8)), AttributeChanges.NONE, receipt, keys);
    }
}

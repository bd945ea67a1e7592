package io.fencegate.storage.explore;

import static io.fencegate.protocol.ProblemCode.PRECONDITION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.internal.http.Call;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.OpenFile;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.Written;
import io.fencegate.storage.explore.Actor.Outcome;
import io.fencegate.testing.Program;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Gateways on one path of a store. Nobody asks a lock service: every lease is taken for live, which is the worst case for the fence. */
public record OneFileScenario<W>(Subject<W> subject, boolean fileExists, List<Script> scripts) implements Scenario<W> {

    private static final String KEY = "key";
    private static final List<String> MANY_KEYS = IntStream.rangeClosed(0, EditKeys.WINDOW)
            .mapToObj(i -> i == 0 ? KEY : "" + i)
            .toList();

    public enum Op {
        READ,

        /** Always the same bytes, so that content returns to what it was. */
        WRITE,

        /** A write that is not staged again if it rested on an outdated guess. */
        WRITE_ONCE,
        /** A write after a raise of its own, which is what that second staging is. */
        RAISE_AND_WRITE,
        /** A write with If-Match or If-None-Match, from the actor's last read. */
        UPDATE,

        /** A write with If-None-Match, and no read before it. Its refusal tells about the file, as a read does. */
        CREATE,
        /** An update of the version that the gateway remembers from its last edit, or else of the one that it reads. */
        UPDATE_LAST_EDIT,
        DELETE,
        /** Adds one edit key, the same for all actors, unless it has applied. */
        EDIT,

        /** The same edit, followed in its commit by so many others that the path forgets its key. */
        EDIT_AMONG_MANY
    }

    /** A warm gateway is the one that wrote the file, and has whatever it cached then. */
    public record Script(long token, List<Op> ops, boolean warm) {
        public Script(long token, List<Op> ops) {
            this(token, ops, false);
        }
    }

    /** The version's receipt names the operation, which is how the monitor knows it. */
    public static NewVersion version(String receipt, List<String> keys) {
        return new NewVersion(
                new Body.Bytes("same bytes".getBytes(UTF_8)),
                AttributeChanges.NONE,
                receipt,
                keys,
                by(ChangeType.EDIT, receipt.split(" ", 2)[0]));
    }

    /** The writer's key names the operation too. */
    private static Attribution by(ChangeType type, String operation) {
        return new Attribution(type, new WriterInfo(operation, "", 0, Instant.EPOCH), List.of());
    }

    @Override
    public W start() {
        Port.Direct<W> port = new Port.Direct<>(subject.empty());
        if (fileExists) {
            writeFirst(subject.store(port, "first"));
        }
        return port.world();
    }

    private void writeFirst(FileStore store) {
        store.stageWrite(
                        subject.path(), new Fence(0, "lease0", ""), version("first@0", List.of()), ChangeCondition.NONE)
                .commit();
    }

    /** A store that has made the first write in a world of its own, and goes on in the explorer's. */
    private FileStore warmStore(Port<W> port, Supplier<String> ids) {
        AtomicReference<Port<W>> current = new AtomicReference<>(new Port.Direct<>(subject.empty()));
        AtomicInteger firstIds = new AtomicInteger();
        FileStore store = subject.store(
                new Port<W>() {
                    @Override
                    public Object send(Call<W> call) {
                        return current.get().send(call);
                    }

                    @Override
                    public String operation() {
                        return current.get().operation();
                    }
                },
                () -> current.get() == port ? ids.get() : "first" + firstIds.incrementAndGet());
        writeFirst(store);
        current.set(port);
        return store;
    }

    @Override
    public List<Program<W>> programs() {
        return scripts.stream()
                .<Program<W>>map(script -> (port, ids, operations) -> {
                    Run run = new Run(
                            script.warm() ? warmStore(port, ids) : subject.store(port, ids),
                            port,
                            new Fence(script.token(), "lease" + script.token(), ""));
                    script.ops().forEach(op -> operations.attempt(script.token(), () -> run.next(op)));
                })
                .toList();
    }

    private final class Run {
        private final FileStore store;
        private final Port<?> port;
        private final Fence fence;
        private FileInfo lastRead;

        Run(FileStore store, Port<?> port, Fence fence) {
            this.store = store;
            this.port = port;
            this.fence = fence;
        }

        Outcome next(Op op) {
            return switch (op) {
                case READ -> {
                    lastRead = store.raiseAndOpen(subject.path(), fence)
                            .map(OpenFile::info)
                            .orElse(null);
                    port.saw(
                            lastRead == null ? Subject.ABSENT : lastRead.stamp().receipt());
                    yield Outcome.OBSERVED;
                }
                case WRITE_ONCE -> overwrite(false);

                case RAISE_AND_WRITE -> {
                    store.raise(subject.path(), fence);
                    yield next(Op.WRITE_ONCE);
                }
                case CREATE -> create();
                case UPDATE_LAST_EDIT -> {
                    store.lastEdit(subject.path()).ifPresentOrElse(last -> lastRead = last.info(), () -> next(Op.READ));
                    yield next(Op.UPDATE);
                }
                case WRITE -> overwrite(true);
                case UPDATE -> write(" over " + nameOf(lastRead), List.of(), this::requireAsRead);
                case DELETE ->
                    store.stageDelete(
                                            subject.path(),
                                            fence,
                                            by(ChangeType.DELETE, port.operation()),
                                            ChangeCondition.NONE)
                                    .commit()
                            ? Outcome.APPLIED
                            : Outcome.OBSERVED;
                case EDIT -> edit(List.of(KEY));
                case EDIT_AMONG_MANY -> edit(MANY_KEYS);
            };
        }

        /** A store that asks the condition during the commit is staging again. */
        private Outcome overwrite(boolean mayStageAgain) {
            AtomicReference<String> seen = new AtomicReference<>();
            AtomicBoolean staged = new AtomicBoolean();
            AtomicBoolean overtaken = new AtomicBoolean();
            StagedChange<Written> write =
                    store.stageWrite(subject.path(), fence, version(port.operation(), List.of()), current -> {
                        String now = nameOf(current);
                        if (!staged.get()) {
                            seen.set(now);
                        } else if (mayStageAgain) {
                            overtaken.set(!now.equals(seen.get()) && now.endsWith("@" + fence.number()));
                        } else {
                            throw Failures.writeConflict(subject.path());
                        }
                    });
            staged.set(true);
            write.commit();
            Broken.unless(
                    !overtaken.get(), port.operation(), "was staged again behind a later change of its own token");
            return Outcome.APPLIED;
        }

        private static String nameOf(FileInfo version) {
            return version == null ? Subject.ABSENT : version.stamp().receipt().split(" ", 2)[0];
        }

        private Outcome edit(List<String> keys) {
            return store.editKeys(subject.path(), fence).keys().contains(KEY)
                    ? Outcome.FOUND_KEY
                    : write(" " + KEY, keys, ChangeCondition.NONE);
        }

        private Outcome create() {
            try {
                return write(" over " + Subject.ABSENT, List.of(), current -> {
                    if (current != null) {
                        throw PRECONDITION_FAILED.because("exists");
                    }
                });
            } catch (RefusedException refused) {
                if (!refused.is(PRECONDITION_FAILED)) {
                    throw refused;
                }
                return Outcome.OBSERVED;
            }
        }

        private void requireAsRead(FileInfo current) {
            if (!Objects.equals(current == null ? null : current.etag(), lastRead == null ? null : lastRead.etag())) {
                throw PRECONDITION_FAILED.because("changed");
            }
        }

        private Outcome write(String note, List<String> keys, ChangeCondition condition) {
            store.stageWrite(subject.path(), fence, version(port.operation() + note, keys), condition)
                    .commit();
            return Outcome.APPLIED;
        }
    }

    @Override
    public Monitor monitor() {
        return Promise.START;
    }

    @Override
    public String versions(W world) {
        return subject.version(world, subject.path());
    }

    @Override
    public Map<String, W> ownSteps(W world) {
        return subject.ownSteps(world);
    }

    /** A newer token must get on, and must find a true history, and the edit key or its loss exactly if that edit applied. */
    @Override
    public void requireRecovery(W world, Monitor monitor) {
        Port.Direct<W> port = new Port.Direct<>(world);
        FileStore store = subject.store(port, "newcomer");
        Fence fence = new Fence(99, "lease99", "");
        try {
            EditKeys keys = store.editKeys(subject.path(), fence);
            boolean hasKey = keys.keys().contains(KEY) || !keys.remembersAllSince(0);
            Broken.unless(
                    hasKey == recoveryKey(monitor.afterChange(versions(world), versions(port.world()))),
                    "The edit keys",
                    "disagree with the file");
            // The history cannot tell an outsider's delete from a recorded one whose DELETE never came.
            if (!subject.isWeakened() && !versions(port.world()).endsWith(Subject.OUTSIDER)) {
                requireTrueHistory(store, versions(port.world()));
            }
            store.stageWrite(subject.path(), fence, version("newcomer@99", List.of()), ChangeCondition.NONE)
                    .commit();
        } catch (ProblemException e) {
            Broken.unless(false, "The path is wedged:", e.getMessage());
        }
        Broken.unless(
                versions(port.world()).equals("newcomer@99"),
                "A newcomer's write",
                "was acknowledged but has not taken effect");
    }

    /** This holds in every state, so each change that applies is in the history, and no other is there as certain. */
    private void requireTrueHistory(FileStore store, String version) {
        String last = store.history(subject.path(), "", 1).changes().stream()
                .filter(change -> !change.unconfirmed())
                .findFirst()
                .map(change -> change.writer() == null
                        ? "an outsider"
                        : change.writer().key())
                .orElse("nobody@0");
        Broken.unless(
                last.equals(version.replace(Subject.ABSENT, "").split(" ", 2)[0]),
                "The history names " + last,
                "for " + version);
    }

    @Override
    public boolean recoveryKey(Monitor monitor) {
        return ((Promise) monitor).keyApplied();
    }

    @Override
    public String toString() {
        return (fileExists ? "a file, " : "no file, ") + scripts;
    }
}

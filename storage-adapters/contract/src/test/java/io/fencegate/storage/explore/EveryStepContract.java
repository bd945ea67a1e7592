package io.fencegate.storage.explore;

import static io.fencegate.storage.explore.OneFileScenario.Op.DELETE;
import static io.fencegate.storage.explore.OneFileScenario.Op.EDIT;
import static io.fencegate.storage.explore.OneFileScenario.Op.EDIT_AMONG_MANY;
import static io.fencegate.storage.explore.OneFileScenario.Op.READ;
import static io.fencegate.storage.explore.OneFileScenario.Op.UPDATE;
import static io.fencegate.storage.explore.OneFileScenario.Op.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.Span;
import io.fencegate.storage.explore.OneFileScenario.Op;
import io.fencegate.storage.explore.OneFileScenario.Script;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The promise holds under every schedule of small cases, and under seeded schedules of larger ones. */
public abstract class EveryStepContract<W> {
    private static final int SEEDS = Integer.getInteger("explore.seeds", 500);
    private static final int FAULTS = Integer.getInteger("explore.faults", 1);
    /** Those that start with a delete have millions of states on S3. */
    protected static final boolean ALL_TRIPLES = Boolean.getBoolean("explore.allTriples");

    private static final List<Op> OPS = List.of(Op.values());
    private static final List<List<Op>> JOBS =
            List.of(List.of(READ), List.of(WRITE), List.of(READ, UPDATE), List.of(DELETE), List.of(EDIT));

    protected abstract Subject<W> subject();

    /** Every pair of jobs, with and without a file, under an older and a newer token and under the same one. */
    protected static <W> Stream<Explorer<W>> pairs(Subject<W> subject, int faults) {
        return Stream.of(true, false)
                .flatMap(fileExists -> JOBS.stream()
                        .flatMap(first -> JOBS.stream()
                                .flatMap(second -> Stream.of(2, 1)
                                        .filter(token -> token == 2 || JOBS.indexOf(first) <= JOBS.indexOf(second))
                                        .map(token -> explorer(
                                                subject,
                                                fileExists,
                                                faults,
                                                List.of(new Script(1, first), new Script(token, second)))))));
    }

    /** Three actors, of which the last writes the same bytes again or brings the file back. */
    private Stream<Explorer<W>> triples() {
        return Stream.of(2, 3)
                .flatMap(token -> Stream.concat(
                                Stream.of(writer(1, token == 2)),
                                ALL_TRIPLES ? Stream.of(new Script(1, List.of(DELETE))) : Stream.empty())
                        .flatMap(first -> betweenTwoWriters()
                                .map(second -> explorer(
                                        subject(),
                                        true,
                                        0,
                                        List.of(first, new Script(2, List.of(second)), writer(token, token != 2))))));
    }

    /** What the second of three actors does. */
    protected Stream<Op> betweenTwoWriters() {
        return Stream.of(READ, DELETE);
    }

    /** One of three actors. A store that has two ways to write can give each of them a turn. */
    protected Script writer(long token, boolean firstWay) {
        return new Script(token, List.of(WRITE));
    }

    @Test
    @Tag("slow")
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void twoActorsKeepThePromiseUnderEverySchedule() {
        report("two actors", pairs(subject(), FAULTS));
    }

    @Test
    @Tag("slow")
    void threeActorsKeepThePromiseUnderEverySchedule() {
        report("three actors", triples());
    }

    protected static <W> Explorer<W> explorer(
            Subject<W> subject, boolean fileExists, int faults, List<Script> scripts) {
        return new Explorer<>(new OneFileScenario<>(subject, fileExists, scripts), faults);
    }

    protected void report(String what, Stream<Explorer<W>> cases) {
        assertThat(Explorer.exhaust(subject() + ", " + what, cases)).isGreaterThan(1000);
    }

    @Test
    void longerJobsWithMoreFaultsKeepThePromise() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            List<Script> scripts = Stream.generate(() -> new Script(
                            1 + random.nextInt(3),
                            random.ints(3, 0, OPS.size()).mapToObj(OPS::get).toList()))
                    .limit(3)
                    .toList();
            Explorer<W> explorer = explorer(subject(), random.nextBoolean(), 4, scripts);
            assertThatCode(() -> explorer.walk(random)).as("seed " + seed).doesNotThrowAnyException();
        }
    }

    @Test
    void anEditWhoseKeyIsForgottenMeanwhileDoesNotApplyAgain() {
        report(
                "forgotten keys",
                Stream.of(1, 2)
                        .map(token -> explorer(
                                subject(),
                                true,
                                0,
                                List.of(new Script(token, List.of(EDIT)), new Script(1, List.of(EDIT_AMONG_MANY))))));
    }

    @Test
    void itIsCaughtIfTheStoreTakesEveryMarkForTheNewest() {
        assertCaught(
                "applied an edit key again",
                (port, ids) -> replacing("stageWrite", subject().store(port, ids), (real, arguments) -> {
                    Fence fence = (Fence) arguments[1];
                    NewVersion version = (NewVersion) arguments[2];
                    long newest = real.editKeys(Subject.PATH, fence).mark();
                    return real.stageWrite(
                            Subject.PATH,
                            fence,
                            new NewVersion(
                                    version.content(),
                                    version.changes(),
                                    version.receipt(),
                                    version.editKeys(),
                                    newest,
                                    version.by()),
                            ChangeCondition.NONE);
                }),
                new Script(1, List.of(EDIT)),
                new Script(1, List.of(EDIT_AMONG_MANY)));
    }

    @Test
    void itIsCaughtIfReadsDoNotRaise() {
        assertCaught(
                "after a newer token had touched",
                (port, ids) -> replacing(
                        "raiseAndOpen",
                        subject().store(port, ids),
                        (real, arguments) -> real.open(Subject.PATH, Span.ALL)),
                List.of(WRITE),
                List.of(READ));
    }

    protected static FileStore replacing(
            String name, FileStore real, BiFunction<FileStore, Object[], Object> weakened) {
        return (FileStore) Proxy.newProxyInstance(
                FileStore.class.getClassLoader(), new Class<?>[] {FileStore.class}, (proxy, method, arguments) -> {
                    try {
                        return method.getName().equals(name)
                                ? weakened.apply(real, arguments)
                                : method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    /** The weakened store must break the promise in the given way, and the printed schedule must do so again. */
    protected void assertCaught(
            String reason, BiFunction<Port<W>, Supplier<String>, FileStore> weakened, List<Op> older, List<Op> newer) {
        assertCaught(reason, weakened, new Script(1, older), new Script(2, newer));
    }

    protected void assertCaught(
            String reason, BiFunction<Port<W>, Supplier<String>, FileStore> weakened, Script older, Script newer) {
        Explorer.assertCaught(
                reason, new OneFileScenario<>(weakened(subject(), weakened), true, List.of(older, newer)), 0);
    }

    /** The subject with another store for its actors. A newcomer still gets the real one. */
    protected static <W> Subject<W> weakened(Subject<W> real, BiFunction<Port<W>, Supplier<String>, FileStore> store) {
        return new Subject.Variant<>(real) {
            @Override
            public boolean isWeakened() {
                return true;
            }

            @Override
            public FileStore store(Port<W> port, Supplier<String> ids) {
                return port instanceof Port.Direct ? real.store(port, ids) : store.apply(port, ids);
            }
        };
    }
}

package io.fencegate.storage.s3;

import static io.fencegate.storage.explore.OneFileScenario.Op.CREATE;
import static io.fencegate.storage.explore.OneFileScenario.Op.DELETE;
import static io.fencegate.storage.explore.OneFileScenario.Op.RAISE_AND_WRITE;
import static io.fencegate.storage.explore.OneFileScenario.Op.READ;
import static io.fencegate.storage.explore.OneFileScenario.Op.UPDATE;
import static io.fencegate.storage.explore.OneFileScenario.Op.UPDATE_LAST_EDIT;
import static io.fencegate.storage.explore.OneFileScenario.Op.WRITE;
import static io.fencegate.storage.explore.OneFileScenario.Op.WRITE_ONCE;

import io.fencegate.internal.http.Download;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.RefusedException;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.Span;
import io.fencegate.storage.StagedChange;
import io.fencegate.storage.Written;
import io.fencegate.storage.explore.EveryStepContract;
import io.fencegate.storage.explore.Explorer;
import io.fencegate.storage.explore.OneFileScenario;
import io.fencegate.storage.explore.OneFileScenario.Script;
import io.fencegate.storage.explore.Port;
import io.fencegate.storage.explore.Subject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Adds the shortcuts of the S3 protocol: requests that are sent side by side, and those that rest on what a gateway remembers. */
abstract class S3EveryStepContract extends EveryStepContract<S3World> {
    /** With the subject's own, these give any two pairs in a row each of their four orders. No job sends more than four without a fault. */
    private static final List<Integer> ORDERS =
            ALL_TRIPLES ? IntStream.range(0, 16).boxed().toList() : List.of(0b0000, 0b0101, 0b1010);

    static final String STALE_READ = "read a version that an older token had replaced";

    @Override
    protected abstract S3Subject subject();

    /** A write that guesses and then starts again has too many schedules among three actors, so each actor does one half. */
    @Override
    protected Script writer(long token, boolean guessing) {
        return guessing ? new Script(token, List.of(WRITE_ONCE), true) : new Script(token, List.of(RAISE_AND_WRITE));
    }

    /** A gateway that remembers the file, or one that takes it for new, beside an older, a newer and the same token. */
    private static Stream<Explorer<S3World>> guessing(S3Subject subject, int faults) {
        List<Script> guessers = List.of(
                new Script(2, List.of(READ, UPDATE), true),
                new Script(2, List.of(UPDATE_LAST_EDIT), true),
                new Script(2, List.of(CREATE)));
        List<Script> others = List.of(
                new Script(1, List.of(WRITE), true),
                new Script(1, List.of(DELETE)),
                new Script(2, List.of(WRITE), true),
                new Script(3, List.of(READ), true));
        return guessers.stream()
                .flatMap(guesser ->
                        others.stream().map(other -> explorer(subject, true, faults, List.of(guesser, other))));
    }

    @Test
    void guessesKeepThePromiseUnderEverySchedule() {
        report("guesses", guessing(subject(), 1));
    }

    @Test
    void requestsThatAreSentSideBySideMayArriveInAnyOrder() {
        report(
                "every order",
                ORDERS.stream()
                        .map(order -> new S3Subject(subject().flavor(), order))
                        .flatMap(subject -> Stream.concat(pairs(subject, 0), guessing(subject, 0))));
    }

    /** A marker is written by an expiring PUT, and not by an upload. */
    private Subject<S3World> onAMarker() {
        return new Subject.Variant<>(subject()) {
            @Override
            public FilePath path() {
                return FilePath.ofKey("folder/").orElseThrow();
            }
        };
    }

    @Test
    void markersKeepThePromiseUnderEverySchedule() {
        List<Script> others = List.of(
                new Script(2, List.of(READ)),
                new Script(2, List.of(WRITE)),
                new Script(2, List.of(DELETE)),
                new Script(1, List.of(DELETE)));
        report(
                "a marker",
                Stream.of(true, false)
                        .flatMap(exists -> others.stream()
                                .map(other -> explorer(
                                        onAMarker(), exists, 1, List.of(new Script(1, List.of(WRITE)), other)))));
    }

    @Test
    void itIsCaughtIfThePutOfAMarkerDoesNotExpire() {
        Subject<S3World> weakened = weakened(
                onAMarker(),
                (port, ids) -> S3Subject.on(
                        new FakeBucket(port, subject().flavor()) {
                            @Override
                            public Outcome sendOnce(String key, Expiring request, Instant signedAt, Duration validFor) {
                                return super.sendOnce(key, request, signedAt, Duration.ofDays(1));
                            }
                        },
                        ids));
        Explorer.assertCaught(
                "after a newer token had touched",
                new OneFileScenario<>(
                        weakened, false, List.of(new Script(1, List.of(WRITE)), new Script(2, List.of(READ)))),
                0);
    }

    @Test
    void itIsCaughtIfTheGetBesideALostSwapIsUsed() {
        assertCaught(
                STALE_READ,
                (port, ids) -> S3Subject.on(
                        new FakeBucket(port, subject().flavor()) {
                            private Download first;

                            @Override
                            public Optional<Download> open(String key, Span span) {
                                first = first == null ? super.open(key, span).orElseThrow() : first;
                                return Optional.of(first);
                            }
                        },
                        ids),
                List.of(WRITE),
                List.of(READ));
    }

    @Test
    void itIsCaughtIfAConditionRefusesWithoutARaise() {
        assertCaught(
                "after a newer token had touched",
                (port, ids) -> S3Subject.on(
                        new FakeBucket(port, subject().flavor()) {
                            @Override
                            public Optional<String> put(String key, String text, String expectedEtag) {
                                return text.contains("\"write\":")
                                        ? super.put(key, text, expectedEtag)
                                        : Optional.of(expectedEtag);
                            }
                        },
                        ids),
                List.of(WRITE),
                List.of(CREATE));
    }

    @Test
    void itIsCaughtIfNoSwapConfirmsTheRememberedRecord() {
        assertCaught(
                STALE_READ,
                (port, ids) -> S3Subject.on(unconditional(port, true), ids),
                new Script(1, List.of(UPDATE_LAST_EDIT), true),
                new Script(2, List.of(READ)));
    }

    @Test
    void itIsCaughtIfNoSwapConfirmsThatThePathIsNew() {
        assertCaught(
                "after a newer token had touched",
                (port, ids) -> S3Subject.on(unconditional(port, false), ids),
                new Script(1, List.of(WRITE)),
                new Script(2, List.of(DELETE)));
    }

    @Test
    void aDeleteAroundTheGatewayLetsNoLateDeleteThrough() {
        report(
                "a delete around the gateway",
                Stream.of(1, 2).map(token -> explorer(withOutsider(), true, 1, deleteAndWrite(token))));
    }

    private static List<Script> deleteAndWrite(long writersToken) {
        return List.of(new Script(1, List.of(DELETE)), new Script(writersToken, List.of(RAISE_AND_WRITE)));
    }

    /** At any moment, someone may delete the first version with the store's own tools. */
    private Subject<S3World> withOutsider() {
        return new Subject.Variant<>(subject()) {
            @Override
            public Map<String, S3World> ownSteps(S3World world) {
                Map<String, S3World> steps = new TreeMap<>(super.ownSteps(world));
                if (version(world, PATH).equals("first@0")) {
                    steps.put("an outsider deletes", world.withItem(PATH.value(), null, OUTSIDER));
                }
                return steps;
            }
        };
    }

    @Test
    void itIsCaughtIfAnAbsentObjectCountsAsASpentDelete() {
        Subject<S3World> weakened = weakened(
                withOutsider(),
                (port, ids) -> S3Subject.on(
                        new FakeBucket(port, subject().flavor()) {
                            @Override
                            public Head head(String key) {
                                Head head = super.head(key);
                                return head.object() == null
                                        ? new Head(null, head.storeTime().plusSeconds(60))
                                        : head;
                            }
                        },
                        ids));
        Explorer.assertCaught(
                "after a newer token had touched", new OneFileScenario<>(weakened, true, deleteAndWrite(2)), 0);
    }

    @Test
    void itIsCaughtIfEveryLostSwapIsStagedAgain() {
        assertCaught(
                "staged again behind a later change of its own token",
                (port, ids) -> replacing("stageWrite", subject().store(port, ids), (real, arguments) -> {
                    Supplier<StagedChange<Written>> stage = () -> real.stageWrite(
                            Subject.PATH, (Fence) arguments[1], (NewVersion) arguments[2], (ChangeCondition)
                                    arguments[3]);
                    StagedChange<Written> staged = stage.get();

                    return new StagedChange<>(
                            () -> {
                                try {
                                    return staged.commit();
                                } catch (RefusedException refused) {
                                    return stage.get().commit();
                                }
                            },
                            staged::close);
                }),
                new Script(1, List.of(WRITE), true),
                new Script(1, List.of(RAISE_AND_WRITE)));
    }

    /** An older token's write, and a newer one's read, with this many faults. */
    void assertCaughtBesideARead(String reason, int faults, Function<Port<S3World>, Bucket> bucket) {
        Explorer.assertCaught(
                reason,
                new OneFileScenario<>(
                        weakened(subject(), (port, ids) -> S3Subject.on(bucket.apply(port), ids)),
                        true,
                        List.of(new Script(1, List.of(RAISE_AND_WRITE)), new Script(2, List.of(READ)))),
                faults);
    }

    /** Swaps that name an ETag, or else those that name none, replace whatever record there is. */
    private FakeBucket unconditional(Port<S3World> port, boolean withEtag) {
        return new FakeBucket(port, subject().flavor()) {
            @Override
            public Optional<String> put(String key, String text, String expectedEtag) {
                return super.put(
                        key,
                        text,
                        withEtag == (expectedEtag != null)
                                ? get(key).map(Document::etag).orElse(null)
                                : expectedEtag);
            }
        };
    }
}

package io.fencegate.storage.s3;

import static io.fencegate.storage.explore.OneFileScenario.Op.CREATE;
import static io.fencegate.storage.explore.OneFileScenario.Op.DELETE;
import static io.fencegate.storage.explore.OneFileScenario.Op.RAISE_AND_WRITE;
import static io.fencegate.storage.explore.OneFileScenario.Op.READ;
import static io.fencegate.storage.explore.OneFileScenario.Op.UPDATE;
import static io.fencegate.storage.explore.OneFileScenario.Op.UPDATE_LAST_EDIT;
import static io.fencegate.storage.explore.OneFileScenario.Op.WRITE;
import static io.fencegate.storage.explore.OneFileScenario.Op.WRITE_ONCE;

import io.fencegate.storage.Span;
import io.fencegate.storage.explore.EveryStepContract;
import io.fencegate.storage.explore.Explorer;
import io.fencegate.storage.explore.OneFileScenario.Script;
import io.fencegate.storage.explore.Port;
import java.util.List;
import java.util.Optional;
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
                        .map(order -> new S3Subject(subject().aws(), order))
                        .flatMap(subject -> Stream.concat(pairs(subject, 0), guessing(subject, 0))));
    }

    @Test
    void itIsCaughtIfTheGetBesideALostSwapIsUsed() {
        assertCaught(
                STALE_READ,
                (port, ids) -> S3Subject.on(
                        new FakeBucket(port) {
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
                        new FakeBucket(port) {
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

    /** Swaps that name an ETag, or else those that name none, replace whatever record there is. */
    private static FakeBucket unconditional(Port<S3World> port, boolean withEtag) {
        return new FakeBucket(port) {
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

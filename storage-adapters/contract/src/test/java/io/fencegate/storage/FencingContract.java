package io.fencegate.storage;

import static io.fencegate.protocol.ProblemCode.NOT_FOUND;
import static io.fencegate.protocol.ProblemCode.OUTCOME_UNKNOWN;
import static io.fencegate.protocol.ProblemCode.STALE_TOKEN;
import static io.fencegate.protocol.ProblemCode.WRITE_CONFLICT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.RefusedException;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which changes every store must refuse: those of older tokens, overtaken ones and repeated edits. */
public abstract class FencingContract extends StoreTestBase {
    @Test
    void aReadOfAnAbsentFileShutsOlderTokensOut() {
        store.raise(PATH, NEW);

        assertThatThrownBy(() -> write(PATH, OLD, "late"))
                .isInstanceOfSatisfying(
                        RefusedException.class, e -> assertThat(e.fence()).isEqualTo(NEW.number()));
        assertRefused(STALE_TOKEN, () -> store.raise(PATH, OLD));
        assertRefused(
                STALE_TOKEN,
                () -> store.stageDelete(PATH, OLD, By.DELETE, ChangeCondition.NONE)
                        .commit());
        assertRefused(STALE_TOKEN, () -> write(PATH, new Fence(NEW.number(), "same-number-other-lease", ""), "late"));
        assertThat(direct.text(PATH.value())).isEmpty();
    }

    @Test
    void theFenceOutlivesTheFile() {
        write(PATH, OLD, "first");
        store.stageDelete(PATH, NEW, By.DELETE, ChangeCondition.NONE).commit();
        reopen();

        assertRefused(STALE_TOKEN, () -> write(PATH, OLD, "late"));
        assertThat(direct.text(PATH.value())).isEmpty();
        assertThat(write(PATH, NEW, "again").created()).isTrue();
    }

    @Test
    void aChangeThatPausesAfterItsLastCheckIsRefused() {
        FilePath other = new FilePath("other");
        write(PATH, OLD, "first");
        write(other, OLD, "first");

        assertRefused(
                STALE_TOKEN,
                () -> commitAfter(
                        store.stageWrite(PATH, OLD, NewVersion.of(new byte[1], By.WRITE), ChangeCondition.NONE),
                        () -> store.raise(PATH, NEW)));
        assertRefused(
                STALE_TOKEN,
                () -> commitAfter(
                        store.stageDelete(other, OLD, By.DELETE, ChangeCondition.NONE),
                        () -> write(other, NEW, "second")));

        assertThat(direct.text(PATH.value())).contains("first");
        assertThat(direct.text("other")).contains("second");
    }

    @Test
    void ofTwoOverlappingWritesUnderOneLeaseTheSlowerIsAConflict() {
        write(PATH, OLD, "first");
        StagedChange<Written> slower =
                store.stageWrite(PATH, OLD, NewVersion.of(new byte[1], By.WRITE), ChangeCondition.NONE);
        write(PATH, OLD, "quicker");

        assertRefused(WRITE_CONFLICT, slower::commit);
        assertThat(direct.text(PATH.value())).contains("quicker");
    }

    @Test
    void aStagedChangeIsUnseenUntilItsOneCommit() {
        write(PATH, OLD, "first");
        StagedChange<Written> write =
                store.stageWrite(PATH, OLD, NewVersion.of("second".getBytes(UTF_8), By.WRITE), ChangeCondition.NONE);
        assertThat(direct.text(PATH.value())).contains("first");
        write.commit();
        StagedChange<Boolean> delete = store.stageDelete(PATH, OLD, By.DELETE, ChangeCondition.NONE);

        assertThatThrownBy(write::commit).isInstanceOf(IllegalStateException.class);
        assertThat(direct.text(PATH.value())).contains("second");
        assertThat(delete.commit()).isTrue();
        assertThat(store.stageDelete(PATH, OLD, By.DELETE, ChangeCondition.NONE).commit())
                .isFalse();
    }

    @Test
    void whateverAConditionThrowsItHasRaisedTheFenceAndSeenTheRealFile() {
        direct.write(PATH.value(), "existing");
        NewVersion version = NewVersion.of("late".getBytes(UTF_8), By.WRITE);
        StagedChange<Written> late = store.stageWrite(PATH, OLD, version, current -> {
            if (current == null) {
                throw NOT_FOUND.because("absent");
            }
        });

        assertThatThrownBy(() -> store.stageWrite(PATH, NEW, version, current -> {
                    throw new IllegalStateException("a repeat");
                }))
                .hasMessage("a repeat");

        assertThatThrownBy(late::commit).hasMessageContaining("stale");
        assertThat(direct.text(PATH.value())).contains("existing");
    }

    @Test
    void aReadUnderTheSameLeaseDisturbsNoWrite() {
        commitAfter(
                store.stageWrite(PATH, OLD, NewVersion.of("mine".getBytes(UTF_8), By.WRITE), ChangeCondition.NONE),
                () -> store.raise(PATH, OLD));

        assertThat(direct.text(PATH.value())).contains("mine");
    }

    @Test
    void anEndedFenceShutsOutItsOwnTokenAndNoNewerOne() {
        StagedChange<Written> late =
                store.stageWrite(PATH, OLD, NewVersion.of(new byte[1], By.WRITE), ChangeCondition.NONE);

        store.raise(PATH, OLD.ended());

        assertThatThrownBy(late::commit).isInstanceOfAny(RefusedException.class, CommitUnknownException.class);
        assertThatThrownBy(() -> store.raise(PATH, OLD)).hasMessageContaining("its lease has ended");
        assertThat(direct.text(PATH.value())).isEmpty();
        assertThat(write(PATH, NEW, "newer").created()).isTrue();
    }

    @Test
    void editKeysCommitWithTheirWriteAndOutliveTheFile() {
        Function<String, NewVersion> keyed =
                key -> new NewVersion(new Body.Bytes(new byte[1]), AttributeChanges.NONE, null, List.of(key), By.WRITE);
        store.stageWrite(PATH, OLD, keyed.apply("first"), ChangeCondition.NONE).commit();
        assertRefused(
                STALE_TOKEN,
                () -> commitAfter(
                        store.stageWrite(PATH, OLD, keyed.apply("refused"), ChangeCondition.NONE),
                        () -> store.raise(PATH, NEW)));
        store.stageWrite(PATH, NEW, keyed.apply("second"), ChangeCondition.NONE).commit();
        write(PATH, NEW, "a plain write");
        store.stageDelete(PATH, NEW, By.DELETE, ChangeCondition.NONE).commit();
        reopen();

        assertThat(store.editKeys(PATH, NEW).keys()).containsExactly("first", "second");
        assertRefused(
                WRITE_CONFLICT,
                () -> store.stageWrite(PATH, NEW, keyed.apply("first"), ChangeCondition.NONE)
                        .commit());
    }

    @Test
    void anEditIsRefusedIfAKeyHasBeenForgottenSinceItsWriterLooked() {
        BiFunction<List<String>, Long, NewVersion> keyed = (keys, mark) -> new NewVersion(
                DigestedBody.of(new Body.Bytes(new byte[1])), AttributeChanges.NONE, null, keys, mark, By.WRITE);
        List<String> many =
                IntStream.range(0, EditKeys.WINDOW + 2).mapToObj(i -> "key" + i).toList();
        store.stageWrite(PATH, OLD, keyed.apply(many, 0L), ChangeCondition.NONE).commit();
        reopen();

        assertRefused(
                WRITE_CONFLICT,
                () -> store.stageWrite(PATH, OLD, keyed.apply(List.of("key1"), 1L), ChangeCondition.NONE)
                        .commit());
        store.stageWrite(PATH, OLD, keyed.apply(List.of("new"), 2L), ChangeCondition.NONE)
                .commit();

        assertThat(store.editKeys(PATH, OLD).mark()).isEqualTo(EditKeys.WINDOW + 3);
    }

    @Test
    void racingHoldersLoseNoUpdate() {
        AtomicLong numbers = new AtomicLong();
        Set<String> acknowledged = ConcurrentHashMap.newKeySet();
        Set<String> refused = ConcurrentHashMap.newKeySet();
        write(PATH, new Fence(numbers.incrementAndGet(), "lease", ""), "start");
        ExecutorService holders = Executors.newFixedThreadPool(3);
        IntStream.range(0, 60)
                .mapToObj(turn -> CompletableFuture.runAsync(
                        () -> {
                            Fence fence = new Fence(numbers.incrementAndGet(), "lease", "");
                            try {
                                store.raise(PATH, fence);
                                write(PATH, fence, read(PATH, Span.ALL) + "," + turn);
                                acknowledged.add("" + turn);
                            } catch (ProblemException | IOException e) {
                                if (!(e instanceof ProblemException problem && problem.is(OUTCOME_UNKNOWN))) {
                                    refused.add("" + turn);
                                }
                            }
                        },
                        holders))
                .toList()
                .forEach(CompletableFuture::join);
        holders.shutdown();

        assertThat(acknowledged).isNotEmpty();
        assertThat(direct.text(PATH.value()).orElseThrow().split(",", -1))
                .containsAll(acknowledged)
                .noneMatch(refused::contains);
    }
}

package io.fencegate.gateway.edit;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.common.MemoryBudget;
import io.fencegate.gateway.Leases;
import io.fencegate.gateway.Preconditions;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.Token;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.local.LocalStore;
import io.fencegate.testing.DirectStore;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The edit queue against a lock service that the test plays. The HTTP tests in the server cover the rest. */
class EditsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final FilePath PATH = new FilePath("log");

    private final DirectStore direct = DirectStore.Kind.LOCAL.fresh();
    private final BlockingQueue<CompletableFuture<Token>> acquires = new LinkedBlockingQueue<>();
    private final List<Integer> batches = new CopyOnWriteArrayList<>();
    private final MemoryBudget memory = new MemoryBudget(100 << 20);
    private volatile Runnable onRelease = () -> {};
    private volatile Runnable onCheck = () -> {};

    @AutoClose
    private final FileStore store = LocalStore.open(Path.of(direct.location()));

    @AutoClose
    private final Edits edits = new Edits(store, new PlayedLeases(), Map.of(), memory, PATIENCE, batches::add);

    private CompletableFuture<Edit.Result> append(String text, String key) {
        return edits.submit(
                new Edit(PATH, edits.handler("append"), AttributeChanges.NONE, null, Preconditions.NONE, key),
                new Body.Bytes(text.getBytes(UTF_8)),
                memory.open());
    }

    private void grant(long number) throws InterruptedException {
        acquires.take().complete(new Token(number, "secret"));
    }

    @Test
    void waitingEditsApplyInOrderInOneCommitAndARepeatAmongThemOnce() throws InterruptedException {
        List<CompletableFuture<Edit.Result>> results =
                List.of(append("a", null), append("b", "key"), append("b", "key"), append("c", null));

        grant(1);

        assertThat(results).extracting(result -> result.join().replayed()).containsExactly(false, false, true, false);
        assertThat(direct.text("log")).contains("abc");
        assertThat(batches).containsExactly(4);
    }

    @Test
    void aBatchWhoseLeaseWasOvertakenIsAppliedAgainOnTheNewerFile() throws InterruptedException {
        AtomicInteger checks = new AtomicInteger();
        onCheck = () -> {
            if (checks.incrementAndGet() == 2) {
                store.stageWrite(
                                PATH,
                                new Fence(2, "successor", ""),
                                NewVersion.of("theirs, ".getBytes(UTF_8)),
                                ChangeCondition.NONE)
                        .commit();
            }
        };
        CompletableFuture<Edit.Result> result = append("mine", null);

        grant(1);
        grant(3);

        assertThat(result).succeedsWithin(PATIENCE);
        assertThat(direct.text("log")).contains("theirs, mine");
    }

    @Test
    void theQueuesOwnLeaseIsReleasedBeforeTheAnswer() throws InterruptedException {
        CompletableFuture<Edit.Result> result = append("x", null);
        CompletableFuture<Boolean> answeredFirst = new CompletableFuture<>();
        onRelease = () -> answeredFirst.complete(result.isDone());

        grant(1);

        assertThat(result).succeedsWithin(PATIENCE);
        assertThat(answeredFirst).succeedsWithin(PATIENCE).isEqualTo(false);
    }

    @Test
    void aFullQueueRefusesAtOnceAndEmptiesAgain() throws InterruptedException {
        List<CompletableFuture<Edit.Result>> waiting =
                Stream.generate(() -> append("", null)).limit(4096).toList();

        assertThatThrownBy(() -> append("", null)).hasMessageContaining("queues are full");

        acquires.take().completeExceptionally(UNAVAILABLE.because("down"));
        assertThat(waiting).allSatisfy(result -> assertThat(result).failsWithin(PATIENCE));
        CompletableFuture<Edit.Result> next = append("x", null);
        grant(1);
        assertThat(next).succeedsWithin(PATIENCE);
    }

    private final class PlayedLeases implements Leases {
        @Override
        public LeaseInfo check(Token token, FilePath path) {
            onCheck.run();
            return new LeaseInfo(null, token.number(), List.of(path.value()), "", 1, Instant.EPOCH, 1, false);
        }

        @Override
        public CompletableFuture<Token> acquire(LeaseRequests.Acquire request) {
            CompletableFuture<Token> answer = new CompletableFuture<>();
            acquires.add(answer);
            return answer;
        }

        @Override
        public void repair(long fence) {}

        @Override
        public void noteRefusal(Event.Refusal refusal) {}

        @Override
        public void renew(Token token) {}

        @Override
        public void release(Token token) {
            onRelease.run();
        }
    }
}

package io.fencegate.gateway.edit;

import static io.fencegate.gateway.edit.Edit.Outcome.APPLIED;
import static io.fencegate.gateway.edit.Edit.Outcome.HELD_BACK;
import static io.fencegate.gateway.edit.Edit.Outcome.REPLAYED;
import static io.fencegate.protocol.ProblemCode.FORBIDDEN;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.fencegate.common.Audit;
import io.fencegate.common.Caller;
import io.fencegate.common.MemoryBudget;
import io.fencegate.common.Share;
import io.fencegate.gateway.Gateway;
import io.fencegate.gateway.Intents;
import io.fencegate.gateway.LeaseChecks;
import io.fencegate.gateway.Leases;
import io.fencegate.gateway.Preconditions;
import io.fencegate.gateway.Read;
import io.fencegate.protocol.Event;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Intent;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseMode;
import io.fencegate.protocol.LeaseRef;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.LeaseStoreInfo;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.TemporaryException;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Body;
import io.fencegate.storage.By;
import io.fencegate.storage.ChangeCondition;
import io.fencegate.storage.DigestedBody;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.IdleFence;
import io.fencegate.storage.ListRequest;
import io.fencegate.storage.NewVersion;
import io.fencegate.storage.local.LocalStore;
import io.fencegate.testing.DirectStore;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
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

    private final Leases leases = new PlayedLeases();
    private final LeaseChecks checks = new LeaseChecks(
            store,
            leases,
            new Intents(store, leases, "root", Secrets::random, Runnable::run),
            InstantSource.fixed(Instant.EPOCH),
            () -> {});

    @AutoClose
    private final Edits edits = new Edits(store, leases, checks, Map.of(), memory, PATIENCE, batches::add);

    private CompletableFuture<Edit.Result> append(String text, String key) {
        return append(text, key, null);
    }

    private CompletableFuture<Edit.Result> append(String text, String key, Long mark) {
        return edits.submit(
                appendBy(Caller.ANYONE, null, key, mark),
                new Body.Bytes(text.getBytes(UTF_8)),
                memory.open(),
                () -> false);
    }

    private Edit appendBy(Caller caller, Token token, String key, Long mark) {
        return new Edit(
                caller,
                PATH,
                edits.handler("append"),
                AttributeChanges.NONE,
                token,
                Preconditions.NONE,
                key,
                mark,
                false);
    }

    private void grant(long number) throws InterruptedException {
        acquires.take().complete(new Token(number, "secret"));
    }

    @Test
    void waitingEditsApplyInOrderInOneCommitAndARepeatAmongThemOnce() throws InterruptedException {
        List<CompletableFuture<Edit.Result>> results =
                List.of(append("a", null), append("b", "key"), append("b", "key"), append("c", null));

        grant(1);

        assertThat(results)
                .extracting(result -> result.join().outcome())
                .containsExactly(APPLIED, APPLIED, REPLAYED, APPLIED);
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
                                NewVersion.of("theirs, ".getBytes(UTF_8), By.WRITE),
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
    void anEditIsHeldBackIfAKeySinceItsMarkIsForgotten() throws InterruptedException {
        List<CompletableFuture<Edit.Result>> earlier = IntStream.rangeClosed(0, EditKeys.WINDOW)
                .mapToObj(i -> append("", "key" + i))
                .toList();
        for (int number = 1; number <= 3; number++) {
            grant(number);
        }
        long newest = earlier.get(EditKeys.WINDOW).join().mark();

        List<CompletableFuture<Edit.Result>> results = List.of(
                append("a", "a", 0L),
                append("b", "b", 1L),
                append("c", "c", newest),
                append("", "key1", -1L),
                append("e", "e", newest + 1),
                append("d", "d", null));
        grant(4);

        assertThat(results)
                .extracting(result -> result.join().outcome())
                .containsExactly(HELD_BACK, APPLIED, APPLIED, REPLAYED, HELD_BACK, APPLIED);
        assertThat(results.get(0).join().mark()).isEqualTo(EditKeys.WINDOW + 4);
        assertThat(direct.text("log")).contains("bcd");
    }

    @Test
    void anEditThatFindsNoRoomIsAudited() {
        List<Audit.Entry> lines = new ArrayList<>();
        var edit = new Edit(
                Caller.ANYONE.in(lines::add),
                PATH,
                edits.handler("append"),
                AttributeChanges.NONE,
                null,
                Preconditions.NONE,
                null,
                null,
                true);

        assertThatThrownBy(
                        () -> edits.submit(edit, new Body.Bytes(new byte[1]), new MemoryBudget(1).open(), () -> false))
                .isInstanceOf(TemporaryException.class);

        assertThat(lines)
                .singleElement()
                .extracting(line -> line.failure().code())
                .isEqualTo(UNAVAILABLE);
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

    @Test
    void aCallerLearnsOnlyOfItsOwnNamesAmongTheLeasesInTheWay() throws InterruptedException {
        try (Edits impatient = new Edits(store, leases, checks, Map.of(), memory, Duration.ZERO, size -> {})) {
            Caller caller = new Caller("key", Caller.Role.WRITE, List.of(LockName.of(PATH)));
            CompletableFuture<Edit.Result> result = impatient.submit(
                    appendBy(caller, null, null, null), new Body.Bytes(new byte[1]), memory.open(), () -> false);

            acquires.take()
                    .completeExceptionally(RefusedException.lockHeld(
                            "held",
                            List.of(new LeaseInfo(
                                    null,
                                    1,
                                    List.of("secret", "log"),
                                    "",
                                    1,
                                    Instant.EPOCH,
                                    1,
                                    false,
                                    LeaseMode.EXCLUSIVE,
                                    null,
                                    false,
                                    null))));

            assertThat(((RefusedException) catchThrowable(result::join).getCause()).holders())
                    .extracting(LeaseInfo::names)
                    .containsExactly(List.of("log"));
        }
    }

    @Test
    void theGatewayChecksItsCallersItselfWhicheverFrontDoorTheyCameThrough() {
        direct.write(PATH.value(), "original");
        Gateway gateway = new Gateway(store, null, checks);
        Caller reader = new Caller("reader", Caller.Role.READ, List.of());
        Caller outsider = new Caller("outsider", Caller.Role.ADMIN, List.of(new LockName("other/")));
        Token token = new Token(1, "secret");
        Body body = new Body.Bytes(new byte[1]);
        List<ThrowingCallable> calls = new ArrayList<>(List.of(
                () -> gateway.fence(outsider, PATH),
                () -> gateway.read(outsider, new Read.Request(PATH, false, Preconditions.NONE, null), token)));
        for (Caller caller : List.of(reader, outsider)) {
            calls.add(() -> gateway.put(
                    caller, PATH, token, DigestedBody.of(body), AttributeChanges.NONE, ChangeCondition.NONE, null));
            calls.add(() -> gateway.delete(caller, PATH, token, ChangeCondition.NONE));
            calls.add(() -> edits.submit(appendBy(caller, token, null, null), body, memory.open(), () -> false)
                    .join());
        }

        assertThat(calls)
                .allSatisfy(call -> assertThat(catchThrowableOfType(RefusedException.class, call)
                                .code())
                        .isEqualTo(FORBIDDEN));
        assertThat(gateway.list(outsider, ListRequest.firstFile(""), null).files())
                .isEmpty();
        assertThat(store.fence(PATH)).isEmpty();
        assertThat(direct.text(PATH.value())).contains("original");
    }

    private final class PlayedLeases implements Leases {
        @Override
        public LeaseInfo check(LeaseRef token, LeaseRequests.Check request) {
            onCheck.run();
            return new LeaseInfo(
                    null,
                    token.number(),
                    List.of(PATH.value()),
                    "",
                    1,
                    Instant.EPOCH,
                    1,
                    false,
                    LeaseMode.EXCLUSIVE,
                    null,
                    false,
                    null);
        }

        @Override
        public LeaseStoreInfo store() {
            throw new AssertionError("A folder has one gateway");
        }

        @Override
        public CompletableFuture<Token> acquire(LeaseRequests.Acquire request, Share share, BooleanSupplier unwanted) {
            CompletableFuture<Token> answer = new CompletableFuture<>();
            acquires.add(answer);
            return answer;
        }

        @Override
        public void recordIntent(LeaseRef token, Intent intent) {
            throw new AssertionError("The file is in no folder");
        }

        @Override
        public void clearIntents(List<Intent> intents) {}

        @Override
        public Intent.Listing endedIntents(String prefix, String cursor) {
            return new Intent.Listing(List.of(), null);
        }

        @Override
        public boolean isUnused(IdleFence fence) {
            return false;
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

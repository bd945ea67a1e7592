package io.fencegate.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fencegate.internal.Batcher;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The batching that the client and the lease stores share. */
class BatcherTest {
    private final List<List<String>> sent = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> slowAnswer = new CompletableFuture<>();

    private Batcher<String, String> batcher(Duration longestHold) {
        return new Batcher<>(3, longestHold, commands -> {
            sent.add(commands);
            if (commands.contains("slow")) {
                slowAnswer.join();
            }
            if (commands.contains("fails")) {
                throw new IllegalStateException("no");
            }
            return commands.stream().map(command -> command + "!").toList();
        });
    }

    /** Returns once the command has been answered, or its thread waits. */
    private static Future<List<String>> start(Batcher<String, String> batcher, String command) {
        FutureTask<List<String>> result = new FutureTask<>(() -> batcher.send(List.of(command)));
        Thread thread = new Thread(result);
        thread.start();
        await().pollInterval(Duration.ofMillis(5))
                .until(() -> thread.getState() != Thread.State.RUNNABLE && thread.getState() != Thread.State.BLOCKED);
        return result;
    }

    @AfterEach
    void answer() {
        slowAnswer.complete(true);
    }

    @Test
    void thoseWhoArriveDuringARequestShareTheNextAndItsFailure() throws Exception {
        Batcher<String, String> batcher = batcher(Duration.ofHours(1));
        var unused = start(batcher, "slow");
        await().until(() -> sent.size() == 1);
        List<Future<List<String>>> others = Stream.of("a", "b", "c", "d", "fails")
                .map(command -> start(batcher, command))
                .toList();
        assertThat(sent).hasSize(1);

        answer();

        assertThat(List.of(
                        others.get(0).get(), others.get(1).get(), others.get(2).get()))
                .containsExactly(List.of("a!"), List.of("b!"), List.of("c!"));
        others.subList(3, 5).forEach(failed -> assertThatThrownBy(failed::get).hasRootCauseMessage("no"));
        assertThat(sent).containsExactlyInAnyOrder(List.of("slow"), List.of("a", "b", "c"), List.of("d", "fails"));
    }

    @Test
    void aSlowRequestHoldsNoOtherBack() throws InterruptedException {
        Batcher<String, String> batcher = batcher(Duration.ofMillis(5));
        Future<List<String>> slow = start(batcher, "slow");
        await().until(() -> sent.size() == 1);

        assertThat(batcher.send(List.of("a", "b"))).containsExactly("a!", "b!");
        assertThat(slow).isNotDone();
    }
}

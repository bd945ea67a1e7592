package io.fencegate.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.fencegate.server.FencegateServer;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** A real server in this JVM, reached through a proxy that can lose and delay what the client sends. */
abstract class ClientTestBase {
    static final Duration PATIENCE = Duration.ofSeconds(20);

    final DirectStore direct = DirectStore.Kind.LOCAL.fresh();
    final FencegateServer server = FencegateServer.embedded(Path.of(direct.location()));
    final FaultProxy proxy = new FaultProxy(server.uri());
    final Fencegate fencegate = Fencegate.builder(List.of(proxy.http()))
            .timeout(Duration.ofSeconds(2))
            .retries(new RetryPolicy(3, Duration.ZERO, Duration.ZERO))
            .build();
    final Fencegate other = Fencegate.connect(server.uri());

    @AfterEach
    void stop() {
        proxy.resume();
        fencegate.close();
        other.close();
        proxy.close();
        server.close();
    }

    static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }

    /** Repeats the work in sixteen threads, which it tells apart by number, until the condition holds or one of them fails. */
    static void inSixteenThreadsUntil(Callable<Boolean> done, IntConsumer work) {
        AtomicBoolean running = new AtomicBoolean(true);
        List<CompletableFuture<Boolean>> threads = IntStream.range(0, 16)
                .mapToObj(thread -> inBackground(() -> {
                    while (running.get()) {
                        work.accept(thread);
                    }
                    return true;
                }))
                .toList();
        try {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> done.call() || threads.stream().anyMatch(CompletableFuture::isDone));
        } finally {
            running.set(false);
        }
        threads.forEach(CompletableFuture::join);
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}

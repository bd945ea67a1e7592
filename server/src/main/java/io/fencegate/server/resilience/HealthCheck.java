package io.fencegate.server.resilience;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.internal.Threads;
import io.fencegate.protocol.internal.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether a store or service as a whole is up. It has at most one ping under way, however often it is asked
 * and however long the store hangs.
 */
public final class HealthCheck {
    private static final Logger LOG = LoggerFactory.getLogger(HealthCheck.class);
    private static final Duration FRESH = Duration.ofMillis(500);
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final String name;
    private final Runnable ping;
    private final ThreadFactory threads = Threads.named("health");
    private CompletableFuture<?> running = CompletableFuture.completedFuture(true);
    private CompletableFuture<Optional<String>> outage = CompletableFuture.completedFuture(Optional.empty());
    private long started = System.nanoTime() - FRESH.toNanos();

    /** The ping throws if the store is down. It must touch no user's path, so that one bad path cannot fail it. */
    public HealthCheck(String name, Runnable ping) {
        this.name = name;
        this.ping = ping;
    }

    /** Why the store is down, or nothing if it is up. Completes within two seconds, and never fails. */
    public synchronized CompletableFuture<Optional<String>> outage() {
        if (running.isDone() && System.nanoTime() - started >= FRESH.toNanos()) {
            boolean wasUp = outage.getNow(Optional.empty()).isEmpty();
            started = System.nanoTime();
            running = CompletableFuture.runAsync(
                    ping, task -> threads.newThread(task).start());
            outage = running.handle(
                            (done, failure) -> Optional.ofNullable(failure).map(Text::rootMessage))
                    .completeOnTimeout(Optional.of("It does not answer."), TIMEOUT.toMillis(), MILLISECONDS)
                    .whenComplete((reason, never) -> {
                        if (wasUp && reason.isPresent()) {
                            LOG.warn("{} is down: {}", name, reason.get());
                        }
                    });
        }
        return outage;
    }
}

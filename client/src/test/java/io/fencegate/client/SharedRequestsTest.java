package io.fencegate.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.Api;
import io.fencegate.testing.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Threads of one client share requests, and each call still ends as it would alone. */
class SharedRequestsTest extends ClientTestBase {
    private static final String BATCH = "POST /v1/leases/batch";

    private final AtomicInteger turns = new AtomicInteger();

    /** Sixteen threads lock and unlock until the condition holds. Two at a time want the same name. */
    private void lockUntil(Duration timeout, Callable<Boolean> done) {
        Fencegate client =
                Fencegate.builder(List.of(proxy.http())).timeout(timeout).build();
        Set<String> held = ConcurrentHashMap.newKeySet();
        inSixteenThreadsUntil(done, thread -> {
            String name = "name" + thread / 2;
            Lease lease = client.lock(name).waitUpTo(Duration.ofMinutes(1)).acquire();
            assertThat(lease.names()).containsExactly(name);
            assertThat(held.add(name)).as("exclusive").isTrue();
            lease.extend(Duration.ofMinutes(1));
            held.remove(name);
            lease.release();
            turns.incrementAndGet();
        });
        assertThat(other.inspect().leases("").leases()).isEmpty();
        client.close();
    }

    @Test
    void callsShareRequestsAndLocksStayExclusive() {
        Api api = new Api(server.uri());

        lockUntil(
                PATIENCE, () -> turns.get() > 200 && api.get("/metrics").text().contains("/v1/leases/batch"));
    }

    @Test
    void aProxyThatTurnsBatchesAwayCostsOnlyTime() {
        FaultProxy.Canned refusals = proxy.answer(BATCH, 403, "not on the list");

        lockUntil(PATIENCE, () -> refusals.requests().size() > 3);
    }

    @Test
    void aBatchWhoseAnswerIsLostLeavesNoLeaseBehindAndFailsNoCall() {
        FaultProxy.Hold answer = proxy.holdAnswer(request -> request.startsWith(BATCH));

        lockUntil(Duration.ofSeconds(4), answer.caught()::isDone);

        answer.deliver();
    }
}

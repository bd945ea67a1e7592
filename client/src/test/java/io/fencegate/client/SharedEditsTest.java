package io.fencegate.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.protocol.EditGroup;
import io.fencegate.testing.Api;
import io.fencegate.testing.FaultProxy;
import java.util.Collection;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Threads of one client share the requests of their edits, and each edit still applies once. */
class SharedEditsTest extends ClientTestBase {
    private static final String GROUP = "POST /v1/edits/";

    @AutoClose
    private final Fencegate patient = Fencegate.connect(proxy.http());

    private final Collection<Integer> counts = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unknown = new AtomicInteger();

    private static int count(String document) {
        return Integer.parseInt(document.replaceAll("[^0-9]", ""));
    }

    /** Sixteen threads increment one number until the condition holds. */
    private void incrementUntil(Callable<Boolean> done) {
        inSixteenThreadsUntil(done, thread -> {
            try {
                counts.add(count(patient.increment("d/é f", "/n", 1)));
            } catch (OutcomeUnknownException e) {
                unknown.incrementAndGet();
            }
        });
    }

    private void assertEachGotItsOwnCount() {
        int total = count(direct.text("d/é f").orElseThrow());
        assertThat(counts.stream().sorted())
                .isEqualTo(IntStream.rangeClosed(1, total).boxed().toList());
    }

    @Test
    void editsShareRequestsAndEachGetsItsOwnDocument() {
        Api api = new Api(server.uri());

        incrementUntil(() -> counts.size() > 200 && api.get("/metrics").text().contains("/v1/edits/*\",status=\"200"));

        assertEachGotItsOwnCount();
    }

    @Test
    void aProxyThatTurnsThemAwayCostsOnlyTime() {
        FaultProxy.Canned refusals = proxy.answer(GROUP, 404, "no such location");

        incrementUntil(() -> refusals.requests().size() > 3);

        assertEachGotItsOwnCount();
    }

    @Test
    void soDoesAFileThatGrowsTooLargeForThem() {
        AtomicInteger before = new AtomicInteger();

        incrementUntil(() -> {
            if (counts.size() > 100 && before.get() == 0) {
                other.mergePatch("d/é f", "{\"text\":\"" + "x".repeat(EditGroup.MAX_DOCUMENT_BYTES) + "\"}");
                before.set(counts.size());
            }
            return before.get() > 0 && counts.size() > before.get() + 50;
        });

        assertEachGotItsOwnCount();
    }

    @Test
    void editsWhoseSharedAnswerIsLostUntilTheirKeysAreForgottenAreNotAppliedAgain() {
        FaultProxy.Hold answer = proxy.holdAnswer(request -> request.startsWith(GROUP));

        incrementUntil(() -> {
            if (answer.caught().isDone()) {
                EditRetriesTest.forgetAllKeys(other, "d/é f");
                proxy.cutConnections();
                return true;
            }
            return false;
        });

        assertThat(unknown).hasValueGreaterThan(1);
        assertThat(count(direct.text("d/é f").orElseThrow()))
                .isBetween(counts.size() + 2, counts.size() + unknown.get());
    }
}

package io.fencegate.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.TemporaryException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final MemoryBudget budget = new MemoryBudget(1000);

    @Test
    void whatStaysForLongLeavesRoomForWork() {
        assertThat(budget.open().tryHold(850)).isTrue();

        assertThat(budget.open().tryHold(1)).isFalse();
        assertThat(budget.open().tryUse(105)).isTrue();
        assertThat(budget.open().tryUse(1)).isFalse();
    }

    @Test
    void workLeavesRoomForWhatWantsToWait() {
        assertThat(budget.open().tryUse(700)).isTrue();

        assertThat(budget.open().tryUse(1)).isFalse();
        assertThat(budget.open().tryHold(300)).isTrue();
        assertThat(budget.open().tryHold(1)).isFalse();
    }

    @Test
    void workWaitsForRoomAndIsRefusedIfThereCanBeNone() {
        MemoryBudget.Reservation first = budget.open();
        first.use(600, Duration.ZERO);
        CompletableFuture<Void> second =
                CompletableFuture.runAsync(() -> budget.open().use(600, Duration.ofMinutes(1)));

        assertThatThrownBy(() -> budget.open().use(600, Duration.ofMillis(50))).isInstanceOf(TemporaryException.class);
        assertThatThrownBy(() -> budget.open().use(701, Duration.ofMinutes(1)))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("-Xmx");
        assertThat(second).isNotDone();
        first.close();
        assertThat(second).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void aResultForARequestThatHasEndedIsNotCountedForEver() {
        MemoryBudget.Reservation request = budget.open();
        try (MemoryBudget.Reservation work = budget.open()) {
            work.use(500, Duration.ZERO);
            request.close();
            work.moveTo(request, 100);
        }

        assertThat(budget.used()).isZero();
    }
}

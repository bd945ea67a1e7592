package io.fencegate.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.client.FencegateException;
import io.fencegate.client.LockRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SharedLockTest extends StarterTestBase {
    static class Service {
        @Locked(key = "'x'", shared = true)
        public void shared(Runnable work) {
            work.run();
        }

        @Locked(key = "'x'", permits = "2")
        public void oneOfTwo(Runnable work) {
            work.run();
        }

        @Locked(key = "'x'")
        public void alone(Runnable work) {
            work.run();
        }
    }

    @Test
    void othersOfTheSameKindHoldTheKeyMeanwhile() {
        withBean(Service.class, service -> {
            String name = nameOfTheKey(service);
            LockRequest same = other.lock(name).waitUpTo(Duration.ZERO);
            service.shared(() -> same.shared().run(lease -> assertThat(held()).hasSize(2)));
            service.oneOfTwo(() -> same.permits(2)
                    .run(lease -> assertThatThrownBy(same.permits(2)::acquire).isInstanceOf(FencegateException.class)));
            assertThat(held()).isEmpty();
        });
    }

    private String nameOfTheKey(Service service) {
        List<String> names = new ArrayList<>();
        service.alone(() -> names.addAll(held()));
        return names.get(0);
    }

    @Test
    void aSharedCallMayNestInAnExclusiveOneButNotTheOtherWayRound() {
        withBean(Service.class, service -> {
            service.alone(() -> service.shared(() -> assertThat(held()).hasSize(1)));
            assertThatThrownBy(() -> service.shared(() -> service.alone(() -> {})))
                    .hasMessageContaining("exclusive lock in the outer call");
        });
    }
}

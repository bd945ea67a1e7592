package io.fencegate.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Configuration;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;

/** Spring's own {@code @Retryable} has the same order as Spring Retry's. */
class FrameworkRetryTest extends StarterTestBase {
    @Configuration
    @EnableResilientMethods
    static class WithRetries {}

    static class Flaky {
        @Retryable(includes = IllegalStateException.class, maxRetries = 2, delay = 1)
        @Locked("'x'")
        public void run(Set<Long> locks) {
            locks.add(CurrentLock.number());
            throw new IllegalStateException("failed");
        }
    }

    @Test
    void eachAttemptTakesTheLockAnew() {
        Set<Long> locks = new HashSet<>();

        application
                .withBean(Flaky.class)
                .withUserConfiguration(WithRetries.class)
                .run(context -> assertThatThrownBy(
                                () -> context.getBean(Flaky.class).run(locks))
                        .hasMessage("failed"));

        assertThat(locks).hasSize(3);
    }
}

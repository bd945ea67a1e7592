package io.fencegate.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fencegate.client.LockBusyException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Configuration;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;

/** {@link Locked} beside Spring Security, the scheduler and Spring Retry. */
class OtherAnnotationsTest extends StarterTestBase {
    @Configuration
    @EnableMethodSecurity
    static class WithSecurity {}

    static class Guarded {
        @PreAuthorize("hasRole('CLERK')")
        @Locked(key = "'x'", keepFor = "1h", fallback = "busy")
        public String pay() {
            return "paid";
        }

        @PreAuthorize("hasRole('MANAGER')")
        public String busy() {
            return "queued";
        }
    }

    private static void signIn(String... roles) {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("user", "", roles));
    }

    @AfterEach
    void signOut() {
        SecurityContextHolder.clearContext();
    }

    @Test
    void authorisationComesBeforeTheLockAndGuardsTheFallbackToo() {
        application
                .withBean(Guarded.class)
                .withUserConfiguration(WithSecurity.class)
                .run(context -> {
                    Guarded service = context.getBean(Guarded.class);
                    signIn("ROLE_GUEST");
                    assertThatThrownBy(service::pay).isInstanceOf(AccessDeniedException.class);
                    assertThat(other.inspect().events("x")).isEmpty();

                    signIn("ROLE_CLERK");
                    assertThat(service.pay()).isEqualTo("paid");
                    assertThatThrownBy(service::pay).isInstanceOf(AccessDeniedException.class);

                    signIn("ROLE_CLERK", "ROLE_MANAGER");
                    assertThat(service.pay()).isEqualTo("queued");
                });
    }

    @Configuration
    @EnableScheduling
    static class WithScheduler {}

    static class Nightly {
        @Scheduled(fixedDelay = 10)
        @Locked("'x'")
        public void run() {
            throw new AssertionError("The other instance has the lock");
        }
    }

    @Test
    void aScheduledCallThatComesSecondIsSkippedQuietlyAndADirectOneIsTold() {
        other.lock("x").acquire();
        List<Throwable> errors = new CopyOnWriteArrayList<>();
        ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
        scheduler.setErrorHandler(errors::add);

        application
                .withBean(Nightly.class)
                .withUserConfiguration(WithScheduler.class)
                .withBean("taskScheduler", ThreadPoolTaskScheduler.class, () -> scheduler)
                .run(context -> {
                    await().until(() ->
                            scheduler.getScheduledThreadPoolExecutor().getCompletedTaskCount() >= 3);

                    assertThat(errors).isEmpty();
                    assertThatThrownBy(context.getBean(Nightly.class)::run).isInstanceOf(LockBusyException.class);
                });
    }

    @Configuration
    @EnableRetry
    static class WithRetries {}

    static class Flaky {
        @Retryable(backoff = @Backoff(1))
        @Locked("'x'")
        public void run(Set<Long> locks) {
            locks.add(CurrentLock.number());
            throw new IllegalStateException("failed");
        }
    }

    @Test
    void eachAttemptOfARetryTakesTheLockAnew() {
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

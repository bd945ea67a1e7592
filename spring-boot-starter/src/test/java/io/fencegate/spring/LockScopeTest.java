package io.fencegate.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;
import static org.awaitility.Awaitility.await;

import io.fencegate.client.LeaseLostException;
import io.fencegate.client.LockBusyException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

class LockScopeTest extends StarterTestBase {
    @Configuration
    @EnableAsync
    @EnableTransactionManagement
    static class AsyncAndTransactions {}

    static class Service {
        @Locked("#keys")
        <T> T under(List<String> keys, Supplier<T> work) {
            return work.get();
        }

        @Locked(key = "'x'", whenBusy = Locked.WhenBusy.SKIP)
        boolean skipped(Runnable work) {
            work.run();
            return true;
        }

        @Locked(key = "'x'", fallback = "busy")
        String withFallback(String name) {
            return "served " + name;
        }

        String busy(String name) {
            return "come back later, " + name;
        }

        @Locked(key = "'x'", keepFor = "1h", whenBusy = Locked.WhenBusy.SKIP)
        boolean once() {
            return true;
        }

        @Locked(key = "'x'", ttl = "300ms", refresh = "0s")
        void withoutRefresh(Runnable work) {
            work.run();
        }

        @Locked("'x'")
        @Transactional
        public void transactional() {}

        @Locked("'x'")
        @Async
        public Future<List<String>> async(Supplier<List<String>> work) {
            return CompletableFuture.completedFuture(work.get());
        }

        @Locked("'x'")
        CompletableFuture<String> future(CompletableFuture<String> work) {
            return work;
        }
    }

    /** Notes what is locked when a transaction begins and commits. */
    @SuppressWarnings("serial")
    private final class Recording extends AbstractPlatformTransactionManager {
        final List<String> steps = new ArrayList<>();
        private boolean open;

        @Override
        protected Object doGetTransaction() {
            return this;
        }

        @Override
        protected boolean isExistingTransaction(Object transaction) {
            return open;
        }

        @Override
        protected void doBegin(Object transaction, TransactionDefinition definition) {
            open = true;
            steps.add("begin " + held());
        }

        @Override
        protected void doCommit(DefaultTransactionStatus status) {
            open = false;
            steps.add("commit " + held());
        }

        @Override
        protected void doRollback(DefaultTransactionStatus status) {
            open = false;
        }
    }

    @Test
    void aBusyLockThrowsSkipsOrFallsBack() {
        withBean(Service.class, service -> {
            assertThat(service.withFallback("A")).isEqualTo("served A");
            assertThat(List.of(service.once(), service.once())).containsExactly(true, false);

            assertThatThrownBy(() -> service.under(List.of("x"), () -> 1)).isInstanceOf(LockBusyException.class);
            assertThat(service.withFallback("B")).isEqualTo("come back later, B");
        });
    }

    @Test
    void aBusyLockFurtherDownIsNotTakenForTheMethodsOwn() {
        other.lock("y").acquire();

        withBean(
                Service.class,
                service -> assertThatThrownBy(() -> service.skipped(() -> service.under(List.of("y"), () -> 1)))
                        .isInstanceOf(LockBusyException.class));
    }

    @Test
    void nestedCallsShareTheLockAndTakeOnlyWhatIsMissing() {
        withBean(
                Service.class,
                service -> service.under(List.of("a"), () -> {
                    long outer = CurrentLock.number();
                    assertThat(service.under(List.of("a"), CurrentLock::number)).isEqualTo(outer);
                    assertThat(service.under(List.of("b", "a"), this::held)).containsExactly("a", "b");
                    assertThat(CurrentLock.number()).isEqualTo(outer);
                    return assertThat(held()).containsExactly("a");
                }));
    }

    @Test
    void aNestedCallDoesNotRunUnderALostLock() {
        withBean(
                Service.class,
                service -> assertThatThrownBy(() -> service.withoutRefresh(() -> {
                            await().until(() -> held().isEmpty());
                            service.under(List.of("x"), () -> fail("It ran"));
                        }))
                        .isInstanceOf(LeaseLostException.class));
    }

    @Test
    void theLockSurroundsATransactionAndLastsUntilTheCallersCommits() {
        Recording transactions = new Recording();
        application
                .withBean(Service.class)
                .withUserConfiguration(AsyncAndTransactions.class)
                .withBean(Recording.class, () -> transactions)
                .run(context -> {
                    Service service = context.getBean(Service.class);

                    service.transactional();
                    new TransactionTemplate(transactions).executeWithoutResult(status -> {
                        service.transactional();
                        service.transactional();
                    });

                    assertThat(transactions.steps).containsExactly("begin [x]", "commit [x]", "begin []", "commit [x]");
                    assertThat(held()).isEmpty();
                });
    }

    @Test
    void theLockCoversTheWorkOfAnAsyncMethod() {
        application
                .withBean(Service.class)
                .withUserConfiguration(AsyncAndTransactions.class)
                .run(context -> {
                    Thread caller = Thread.currentThread();

                    assertThat(context.getBean(Service.class)
                                    .async(() -> Thread.currentThread().equals(caller)
                                            ? List.of()
                                            : CurrentLock.lease().names())
                                    .get())
                            .containsExactly("x");
                    assertThat(held()).isEmpty();
                });
    }

    @Test
    void theLockLastsUntilAFutureCompletesEvenIfItsCallerCancels() {
        withBean(Service.class, service -> {
            CompletableFuture<String> work = new CompletableFuture<>();

            service.future(work).cancel(true);
            assertThat(held()).containsExactly("x");

            work.complete("done");
            assertThat(held()).isEmpty();
        });
    }

    static class Reactive {
        @Locked
        Mono<String> run() {
            return Mono.empty();
        }
    }

    static class PlainFuture {
        @Locked
        Future<String> run() {
            return new CompletableFuture<>();
        }
    }

    static class Final {
        @Locked
        final void run() {}
    }

    static class NoFallback {
        @Locked(fallback = "typo")
        void run() {}
    }

    static class NoUnit {
        @Locked(ttl = "30")
        void run() {}
    }

    @Test
    void whatCannotBeLockedFailsTheStart() {
        Map.of(
                        Reactive.class,
                        "after the lock is released",
                        PlainFuture.class,
                        "when its work ends",
                        Final.class,
                        "cannot intercept",
                        NoFallback.class,
                        "'typo'",
                        NoUnit.class,
                        "without a unit")
                .forEach((type, cause) -> application
                        .withBean(type)
                        .run(context -> assertThat(context)
                                .getFailure()
                                .hasMessageContaining(type.getSimpleName() + ".run")
                                .hasMessageContaining(cause)));
    }

    static class TwoProviders {
        @Locked(provider = "fixed")
        long chosen() {
            return CurrentLock.number();
        }

        @Locked
        long usual() {
            return CurrentLock.lease().number();
        }
    }

    @Test
    void anAnnotationChoosesItsProviderAndAFailedReleaseHidesNothing() {
        LockProvider fixed = request -> new LockProvider.Lock() {
            @Override
            public long number() {
                return 42;
            }

            @Override
            public boolean isHeld() {
                return true;
            }

            @Override
            public void release() {
                throw new IllegalStateException("cannot release");
            }
        };

        application
                .withBean(TwoProviders.class)
                .withBean("fixed", LockProvider.class, () -> fixed)
                .run(context -> {
                    assertThat(context.getBean(TwoProviders.class).chosen()).isEqualTo(42);
                    assertThat(context.getBean(TwoProviders.class).usual()).isGreaterThan(42);
                });
    }
}

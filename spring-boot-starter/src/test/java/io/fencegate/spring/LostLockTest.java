package io.fencegate.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.client.LeaseLostException;
import io.fencegate.testing.Scratch;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A method runs under its lock to its commit, or its caller is told. The transactions are those of a real database. */
class LostLockTest extends StarterTestBase {
    @Configuration
    @EnableTransactionManagement
    static class WithTransactions {}

    static class Service {
        @Locked(key = "'x'", keepFor = "1h")
        @Transactional
        public void transactional(Runnable work) {
            work.run();
        }

        @Locked(key = "'x'", keepFor = "1h")
        public void plain(Runnable work) {
            work.run();
        }

        @Locked(key = "'x'", keepFor = "1h")
        public CompletableFuture<String> later(CompletableFuture<String> work) {
            return work;
        }
    }

    private final DataSource source =
            new DriverManagerDataSource("jdbc:h2:mem:" + Scratch.unique("db") + ";DB_CLOSE_DELAY=-1");
    private final JdbcTemplate database = new JdbcTemplate(source);
    private final DataSourceTransactionManager manager = new DataSourceTransactionManager(source);
    private final TransactionTemplate transaction = new TransactionTemplate(manager);

    private void withService(Consumer<Service> test) {
        database.execute("CREATE TABLE payment (amount INT)");
        application
                .withBean(Service.class)
                .withUserConfiguration(WithTransactions.class)
                .withBean(DataSourceTransactionManager.class, () -> manager)
                .run(context -> test.accept(context.getBean(Service.class)));
    }

    private void pay() {
        database.update("INSERT INTO payment VALUES (500)");
    }

    private int payments() {
        return database.queryForObject("SELECT count(*) FROM payment", Integer.class);
    }

    private void revoke() {
        other.inspect().revoke(other.inspect().holder("x").orElseThrow().number());
    }

    private void payAndLoseTheLock() {
        pay();
        revoke();
    }

    @Test
    void aTransactionOnAroundOrInsideTheMethodRollsBack() {
        withService(service -> {
            List<Runnable> calls = List.of(
                    () -> service.transactional(this::payAndLoseTheLock),
                    () -> service.plain(() -> transaction.executeWithoutResult(status -> payAndLoseTheLock())),
                    () -> transaction.executeWithoutResult(status -> {
                        service.transactional(this::pay);
                        revoke();
                    }));

            assertThat(calls).allSatisfy(call -> assertThatThrownBy(call::run).isInstanceOf(LeaseLostException.class));
            assertThat(payments()).isZero();

            service.transactional(this::pay);
            assertThat(payments()).isEqualTo(1);
        });
    }

    @Test
    void withoutATransactionTheCallerIsTold() {
        withService(service -> {
            assertThatThrownBy(() -> service.plain(this::revoke)).isInstanceOf(LeaseLostException.class);

            CompletableFuture<String> work = new CompletableFuture<>();
            CompletableFuture<String> result = service.later(work);
            revoke();
            work.complete("done");
            assertThatThrownBy(result::join).hasCauseInstanceOf(LeaseLostException.class);
        });
    }

    @Test
    void aLossAfterTheMethodsOwnCommitDoesNotCallItFailed() {
        withService(service -> {
            service.transactional(() -> {
                pay();
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        revoke();
                    }
                });
            });

            assertThat(payments()).isEqualTo(1);
        });
    }

    @Test
    void onlyASuccessIsKept() {
        withService(service -> {
            assertThatThrownBy(() -> service.plain(() -> {
                        throw new IllegalStateException("failed");
                    }))
                    .hasMessage("failed");
            assertThat(service.later(CompletableFuture.failedFuture(new IllegalStateException())))
                    .isCompletedExceptionally();
            transaction.executeWithoutResult(status -> {
                service.plain(this::pay);
                status.setRollbackOnly();
            });
            assertThat(held()).isEmpty();

            service.plain(() -> {});
            assertThat(held()).containsExactly("x");
        });
    }
}

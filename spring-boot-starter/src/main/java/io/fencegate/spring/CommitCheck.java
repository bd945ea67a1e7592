package io.fencegate.spring;

import java.util.ArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Checks the thread's locks as the last step before each commit, so that a lost lock rolls the transaction back. It
 * listens to every transaction manager, and so covers a transaction around, on and inside a {@link Locked} method.
 */
final class CommitCheck implements BeanPostProcessor, TransactionExecutionListener {
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof ConfigurableTransactionManager manager) {
            manager.setTransactionExecutionListeners(
                    Stream.concat(manager.getTransactionExecutionListeners().stream(), Stream.of(this))
                            .collect(Collectors.toCollection(ArrayList::new)));
        }
        return bean;
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        if (!transaction.isReadOnly()) {
            HeldLock.verifyAllForCommit();
        }
    }
}

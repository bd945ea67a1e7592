package io.fencegate.spring;

import java.util.function.Consumer;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Needs spring-tx, so it is loaded only where that is present. */
final class Transactions {
    private Transactions() {}

    /** If the caller has a transaction open, the method's changes commit with it, so the action must wait for that. It is told whether they were rolled back. */
    static void afterCallersTransaction(Consumer<Boolean> action) {
        if (!TransactionSynchronizationManager.isSynchronizationActive()
                || !TransactionSynchronizationManager.isActualTransactionActive()) {
            action.accept(false);
            return;
        }
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
                action.accept(status != STATUS_COMMITTED);
            }
        });
    }
}

package io.fencegate.server.resilience;

import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import java.util.function.Consumer;

/** A lease store behind a {@link Shield}. */
public record ShieldedLeaseStore(LeaseStore store, Shield shield) implements LeaseStore {
    @Override
    public <R> R execute(Command<R> command) {
        return shield.call(command.type().externalName(), () -> store.execute(command));
    }

    @Override
    public void onWake(Consumer<String> listener) {
        store.onWake(listener);
    }

    @Override
    public void close() {
        store.close();
    }
}

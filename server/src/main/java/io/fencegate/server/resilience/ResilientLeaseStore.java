package io.fencegate.server.resilience;

import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.store.Result;
import java.util.List;
import java.util.function.Consumer;

/** A lease store behind a {@link ResiliencePolicy}. */
public record ResilientLeaseStore(LeaseStore store, ResiliencePolicy policy) implements LeaseStore {
    @Override
    public <R> R execute(Command<R> command) {
        return policy.call(command.type().externalName(), () -> store.execute(command));
    }

    @Override
    public List<Result> executeAll(List<Command<?>> commands) {
        return policy.call("Batch", () -> store.executeAll(commands));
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

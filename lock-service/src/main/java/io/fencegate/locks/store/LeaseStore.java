package io.fencegate.locks.store;

import java.util.List;
import java.util.function.Consumer;

/**
 * Holds the leases, waiters, intents and recent events of one namespace.
 *
 * <p>There is one rule: a request is granted when it conflicts with no holder and no earlier live waiter. Time is the
 * store's own, and nothing that has expired is ever visible to a command.
 */
public interface LeaseStore extends AutoCloseable {
    /** How long a waiter lives without a {@link Command.KeepAlive}. */
    long WAITER_TTL_MS = 3000;

    /** How many events are kept, at most. */
    int HISTORY = 10_000;

    /** For each incident that is kept, this many events are. */
    int EVENTS_PER_INCIDENT = 5;

    /** How many holders a refused acquire names, at most. */
    int HOLDERS_SHOWN = 10;

    /** How many intents are kept, at most. */
    int INTENTS = 10_000;

    /** Runs the command atomically. If it fails with {@code unavailable} it may have run, and is safe to repeat. */
    default <R> R execute(Command<R> command) {
        return executeAll(List.of(command)).get(0).replyTo(command);
    }

    /**
     * Runs one or more commands in their order, each atomically, with as few requests or commits as it can. Those of other
     * threads may share them. If it throws, any of the commands may have run.
     */
    List<Result> executeAll(List<Command<?>> commands);

    /**
     * Sets who is told the id of a waiter whose turn has come. It must not block. A notice can be lost; {@link
     * Command.KeepAlive} then makes up for it.
     */
    void onWake(Consumer<String> listener);

    @Override
    void close();
}

package io.fencegate.locks.store;

import static java.util.Objects.requireNonNull;

import io.fencegate.protocol.ProblemException;
import org.jspecify.annotations.Nullable;

/** How one of several commands ended: with its reply, or else with a failure of its own. */
public record Result(@Nullable Object reply, @Nullable ProblemException failure) {
    /** Of a command that has run. */
    public static Result of(Object reply) {
        return new Result(reply, null);
    }

    /** Of a command that has failed. */
    public static Result failed(ProblemException failure) {
        return new Result(null, failure);
    }

    /** Gives the reply to that command, or throws its failure. */
    public <R> R replyTo(Command<R> command) {
        if (failure != null) {
            throw failure;
        }
        return command.replyType().cast(requireNonNull(reply));
    }
}

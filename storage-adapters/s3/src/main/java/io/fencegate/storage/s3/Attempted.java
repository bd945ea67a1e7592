package io.fencegate.storage.s3;

import static java.util.Objects.requireNonNull;

import io.fencegate.protocol.ProblemException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How a request ended that was sent on a guess. Its failure counts only if the guess turns out to be right. */
record Attempted<T>(@Nullable T result, @Nullable ProblemException failure) {
    static <T> Attempted<T> of(Supplier<T> request) {
        try {
            return new Attempted<>(request.get(), null);
        } catch (ProblemException e) {
            return new Attempted<>(null, e);
        }
    }

    T orElseThrow() {
        if (failure != null) {
            throw failure;
        }
        return requireNonNull(result);
    }

    void ifSucceeded(Consumer<T> action) {
        if (result != null) {
            action.accept(result);
        }
    }
}

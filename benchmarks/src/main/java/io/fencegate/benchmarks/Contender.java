package io.fencegate.benchmarks;

import java.util.function.LongConsumer;

/**
 * One way of doing the work.
 *
 * @param operation does it once, for the client with that index
 * @param check is given the number of operations that succeeded, and throws if the result disagrees
 */
record Contender(String name, Operation operation, LongConsumer check) {
    interface Operation {
        void run(int client) throws Exception;
    }

    static void require(String what, long expected, long actual) {
        if (expected != actual) {
            throw new IllegalStateException(what + " should be " + expected + " but is " + actual);
        }
    }
}

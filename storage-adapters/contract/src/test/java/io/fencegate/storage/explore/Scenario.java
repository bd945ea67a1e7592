package io.fencegate.storage.explore;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Who does what, from which state of the fake servers, and what must hold meanwhile. Its {@code toString} names it in a failure. */
public interface Scenario<W> {
    /** What one actor does. It must be deterministic, and reach the servers only through the port. */
    interface Program<W> {
        void run(Port<W> port, Supplier<String> ids, Operations operations);
    }

    /** Runs a program's operations, and tells the monitor how each has ended. */
    interface Operations {
        /** Its name is like {@code A0@2}: the actor, a count and the token. A failure is an outcome too. */
        void attempt(long token, Supplier<Actor.Outcome> operation);
    }

    /** An immutable value with {@code equals}, which follows the files and the answers, and throws {@link Broken}. */
    interface Monitor {
        Monitor afterChange(String before, String after);

        Monitor afterResult(Actor.Result result);
    }

    /** The promise does not hold. */
    final class Broken extends RuntimeException {
        private static final long serialVersionUID = 1;

        private Broken(String message) {
            super(message);
        }

        public static void unless(boolean holds, String what, String otherwise) {
            if (!holds) {
                throw new Broken(what + " " + otherwise);
            }
        }
    }

    W start();

    List<Program<W>> programs();

    Monitor monitor();

    /** What the monitor sees of the files. */
    String versions(W world);

    /** What the servers may do by themselves, by name. */
    Map<String, W> ownSteps(W world);

    /** Everyone has died here, and a newcomer must be able to carry on. It is asked once for each world and {@link #recoveryKey}. */
    void requireRecovery(W world, Monitor monitor);

    /** The part of the monitor's state on which a recovery depends. */
    boolean recoveryKey(Monitor monitor);
}

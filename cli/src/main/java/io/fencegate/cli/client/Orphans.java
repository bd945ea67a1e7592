package io.fencegate.cli.client;

import com.sun.jna.Function;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import java.util.Set;

/**
 * Makes this process the parent of every descendant whose own parent exits, as Linux allows. So a job cannot lose track
 * of one, even if that clears its environment or starts a session of its own.
 */
final class Orphans {
    private static final int PR_SET_CHILD_SUBREAPER = 36;
    private static final int WNOHANG = 1;

    private Orphans() {}

    static void adopt() {
        if (Platform.isLinux()) {
            Function.getFunction("c", "prctl").invokeInt(new Object[] {PR_SET_CHILD_SUBREAPER, new NativeLong(1)});
        }
    }

    /** Collects those that have ended. Java itself does so only for the processes that it started. */
    static void reap(Set<Long> startedByJava) {
        if (Platform.isLinux()) {
            ProcessHandle.current()
                    .children()
                    .filter(child -> !startedByJava.contains(child.pid()))
                    .forEach(child -> Function.getFunction("c", "waitpid")
                            .invokeInt(new Object[] {(int) child.pid(), null, WNOHANG}));
        }
    }
}

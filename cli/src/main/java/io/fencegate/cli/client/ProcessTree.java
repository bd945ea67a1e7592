package io.fencegate.cli.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A job and all that it started. Those whose parent has exited are {@link Orphans}. If this process is
 * killed, the guardian finds them by a variable that they inherited. Both need Linux. The job gets no process group of its own, because that would cut it off its terminal.
 */
final class ProcessTree {
    private static final int KILL_ROUNDS = 100;

    private final String marker;
    private final Set<ProcessHandle> known = new LinkedHashSet<>();

    private final Supplier<Stream<ProcessHandle>> adopted;

    ProcessTree(long root, String marker, Supplier<Stream<ProcessHandle>> adopted) {
        this.adopted = adopted;
        this.marker = marker + "=";
        ProcessHandle.of(root).ifPresent(known::add);
    }

    /** Run by the guardian, with the marker, the grace in milliseconds and the job's process id. */
    public static void main(String[] arguments) throws InterruptedException {
        new ProcessTree(Long.parseLong(arguments[2]), arguments[0], Stream::empty)
                .stop(Duration.ofMillis(Long.parseLong(arguments[1])));
    }

    Set<ProcessHandle> members() {
        ProcessHandle.allProcesses()
                .filter(process -> procFile(process, "environ").contains(marker))
                .forEach(known::add);
        adopted.get().forEach(known::add);
        known.removeIf(
                process -> !process.isAlive() || procFile(process, "stat").contains(") Z "));
        known.addAll(known.stream().flatMap(ProcessHandle::descendants).toList());
        return known;
    }

    void stop(Duration grace) throws InterruptedException {
        members().forEach(ProcessHandle::destroy);
        long deadline = System.nanoTime() + grace.toNanos();
        while (!members().isEmpty() && System.nanoTime() - deadline < 0) {
            MILLISECONDS.sleep(20);
        }
        for (int round = 0; round < KILL_ROUNDS && !members().isEmpty(); round++) {
            known.forEach(ProcessHandle::destroyForcibly);
            MILLISECONDS.sleep(10);
        }
    }

    /** Empty if the process is gone or someone else's, or if there is no {@code /proc}. */
    static String procFile(ProcessHandle process, String name) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid(), name), ISO_8859_1);
        } catch (IOException unreadable) {
            return "";
        }
    }
}

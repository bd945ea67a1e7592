package io.fencegate.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.fencegate.cli.terminal.Messages;
import io.fencegate.client.Lease;
import io.fencegate.client.LeaseLostException;
import io.fencegate.protocol.internal.Secrets;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs a command so that it does not outlive its lease, even if this process is killed. */
public final class Job {
    static final Duration GRACE = Duration.ofSeconds(2);

    private static final int POLL_MILLIS = 100;
    private static final int POLLS_BEFORE_NOTICE = 20;

    /** How a job ended. {@code stopSignal} is the number of the signal that told it to stop, or 0. */
    record Result(int exitCode, int stopSignal) {
        boolean succeeded() {
            return exitCode == 0 && stopSignal == 0;
        }
    }

    /** The command cannot be started. The exit code is the one that a shell would give. */
    public static final class NotRunnable extends RuntimeException {
        public final int exitCode;

        NotRunnable(String message, int exitCode) {
            super(message);
            this.exitCode = exitCode;
        }
    }

    private Job() {}

    static void requireRunnable(String program) {
        String folders = program.contains("/") ? "" : System.getenv().getOrDefault("PATH", "/bin:/usr/bin");
        List<Path> found = Stream.of(folders.split(":", -1))
                .map(folder -> Path.of(folder).resolve(program))
                .filter(Files::exists)
                .toList();
        if (found.stream().noneMatch(file -> Files.isExecutable(file) && !Files.isDirectory(file))) {
            throw found.isEmpty()
                    ? new NotRunnable(program + ": command not found", 127)
                    : new NotRunnable(program + ": not executable", 126);
        }
    }

    /**
     * Runs the command until it and all that it started have ended. After a signal, what the command itself leaves
     * behind is stopped.
     *
     * @param leaveRunning whether what a command leaves behind after ending by itself may go on without the lease
     * @throws LeaseLostException if the lease was lost, after all of the job has been stopped
     */
    static Result run(ProcessBuilder command, Lease lease, Duration grace, boolean leaveRunning)
            throws IOException, InterruptedException {
        requireRunnable(command.command().get(0));
        restoreLocale(command.environment());
        String marker = "FENCEGATE_JOB_" + Secrets.random();
        command.environment().put(marker, "1");
        Orphans.adopt();
        CompletableFuture<Process> started = new CompletableFuture<>();
        AtomicInteger stopSignal = new AtomicInteger();
        Runnable stopForwarding = Signals.forwardTo(started, stopSignal::set);
        Process guardian = startGuardian(marker, grace);
        try (PrintStream toGuardian = new PrintStream(guardian.getOutputStream(), true, UTF_8)) {
            Process job = command.start();
            toGuardian.println(job.pid());
            started.complete(job);
            Set<Long> ownChildren = Set.of(job.pid(), guardian.pid());
            awaitExit(job, lease, ownChildren);
            ProcessTree tree = new ProcessTree(
                    job.pid(),
                    marker,
                    () -> ProcessHandle.current().children().filter(child -> child.pid() != guardian.pid()));
            BooleanSupplier mayGoOn = () -> lease.loss().isEmpty() && stopSignal.get() == 0;
            if (!leaveRunning) {
                awaitLeftovers(tree, mayGoOn, ownChildren);
            }
            boolean cutShort = !mayGoOn.getAsBoolean() && !tree.members().isEmpty();
            if (cutShort) {
                tree.stop(grace);
            }
            toGuardian.println("done");
            lease.loss().ifPresent(loss -> {
                throw new LeaseLostException(
                        loss, "Lease " + lease.number() + " was lost (" + loss + "), so the command was stopped.");
            });
            int code = job.exitValue();
            return new Result((code == 0 && cutShort) ? 128 + stopSignal.get() : code, stopSignal.get());
        } finally {
            stopForwarding.run();
        }
    }

    private static void awaitExit(Process job, Lease lease, Set<Long> ownChildren) throws InterruptedException {
        CountDownLatch over = new CountDownLatch(1);
        lease.onLost(reason -> over.countDown());
        var unused = job.onExit().thenRun(over::countDown);
        while (!over.await(1, SECONDS)) {
            Orphans.reap(ownChildren);
        }
    }

    private static void awaitLeftovers(ProcessTree tree, BooleanSupplier mayGoOn, Set<Long> ownChildren)
            throws InterruptedException {
        for (int poll = 1; mayGoOn.getAsBoolean() && !tree.members().isEmpty(); poll++) {
            if (poll == POLLS_BEFORE_NOTICE) {
                Messages.report("The command has ended. The lock is held until the processes that it started have too: "
                        + tree.members());
            }
            Orphans.reap(ownChildren);
            MILLISECONDS.sleep(POLL_MILLIS);
        }
    }

    /** Runs a command whose output is to be stored, and gives 0 only if that output is whole. */
    static int produce(ProcessBuilder command, Lease lease) throws IOException, InterruptedException {
        Result result = run(command, lease, GRACE, false);
        if (result.succeeded()) {
            return 0;
        }
        Messages.report((result.exitCode() == 0
                        ? "The command was interrupted"
                        : "The command exited with " + result.exitCode())
                + ". Nothing was written.");
        return result.exitCode() == 0 ? 128 + result.stopSignal() : result.exitCode();
    }

    /** A shell that waits on a pipe from this process. If the pipe closes early, it has the job stopped. */
    private static Process startGuardian(String marker, Duration grace) throws IOException {
        // If this process died before it could name the job, the marker alone finds it. No process has that id.
        String script = "trap '' INT QUIT HUP TERM; read -r job; read -r _ || exec \"$@\" \"${job:-2147483647}\"";
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", script, "fencegate-guardian", java, "-cp"));
        command.addAll(List.of(System.getProperty("java.class.path"), ProcessTree.class.getName(), marker));
        command.add(Long.toString(grace.toMillis()));
        return new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    /** Undoes what the launcher did for the JVM's sake. */
    private static void restoreLocale(Map<String, String> environment) {
        String original = environment.remove("FENCEGATE_CALLER_LC_ALL");
        if (original != null && original.isEmpty()) {
            environment.remove("LC_ALL");
        } else if (original != null) {
            environment.put("LC_ALL", original);
        }
    }
}

package io.fencegate.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.cli.Main;
import io.fencegate.client.Lease;
import io.fencegate.client.LeaseLostException;
import io.fencegate.client.LossReason;
import io.fencegate.protocol.Secrets;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/** Runs a command so that it does not outlive its lease, even if this process is killed. */
public final class Job {
    static final Duration GRACE = Duration.ofSeconds(2);

    /** The command cannot be started. The exit code is the one that a shell would give. */
    public static final class NotRunnable extends RuntimeException {
        private static final long serialVersionUID = 1;
        public final int exitCode;

        NotRunnable(String message, int exitCode) {
            super(message);
            this.exitCode = exitCode;
        }
    }

    private Job() {}

    static void requireRunnable(String program) {
        List<Path> found = (program.contains("/")
                        ? Stream.of("")
                        : Stream.of(System.getenv()
                                .getOrDefault("PATH", "/bin:/usr/bin")
                                .split(":", -1)))
                .map(folder -> Path.of(folder).resolve(program))
                .filter(Files::exists)
                .toList();
        if (found.stream().noneMatch(file -> Files.isExecutable(file) && !Files.isDirectory(file))) {
            throw found.isEmpty()
                    ? new NotRunnable(program + ": command not found", 127)
                    : new NotRunnable(program + ": not executable", 126);
        }
    }

    /** Gives the command's exit code, or stops all that it started and throws {@link LeaseLostException}. */
    static int run(ProcessBuilder command, Lease lease, Duration grace) throws IOException, InterruptedException {
        requireRunnable(command.command().get(0));
        restoreLocale(command.environment());
        String marker = "FENCEGATE_JOB_" + Secrets.random();
        command.environment().put(marker, "1");
        CompletableFuture<Process> started = new CompletableFuture<>();
        Runnable stopForwarding = Signals.forwardTo(started);
        try (PrintStream guardian = new PrintStream(startGuardian(marker, grace).getOutputStream(), true, UTF_8)) {
            Process job = command.start();
            guardian.println(job.pid());
            started.complete(job);
            CountDownLatch over = new CountDownLatch(1);
            lease.onLost(reason -> over.countDown());
            var unused = job.onExit().thenRun(over::countDown);
            over.await();

            ProcessTree tree = new ProcessTree(job.pid(), marker);
            Optional<LossReason> loss = lease.loss();
            if (loss.isPresent()) {
                tree.stop(grace);
            } else if (!tree.members().isEmpty()) {
                Main.report("The command left processes running, which no longer have the lock: " + tree.members());
            }
            guardian.println("done");
            if (loss.isPresent()) {
                throw new LeaseLostException(
                        loss.get(),
                        "Lease " + lease.number() + " was lost (" + loss.get() + "), so the command was stopped.");
            }
            return job.exitValue();
        } finally {
            stopForwarding.run();
        }
    }

    /** A shell that waits on a pipe from this process. If the pipe closes early, it has the job stopped. */
    private static Process startGuardian(String marker, Duration grace) throws IOException {
        String script = "trap '' INT QUIT HUP TERM; read -r job && { read -r _ || exec \"$@\" \"$job\"; }";
        return new ProcessBuilder(
                        "/bin/sh",
                        "-c",
                        script,
                        "fencegate-guardian",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        ProcessTree.class.getName(),
                        marker,
                        Long.toString(grace.toMillis()))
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

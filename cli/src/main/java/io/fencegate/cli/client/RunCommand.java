package io.fencegate.cli.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.cli.terminal.Messages;
import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import io.fencegate.client.LockRequest;
import io.fencegate.client.UnavailableException;
import io.fencegate.internal.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description =
                "Run a command under a lease that is renewed, with FENCEGATE_TOKEN, FENCEGATE_TOKEN_NUMBER and FENCEGATE_URL set.",
        footer =
                "%nExits with the command's code; 75 if the lock is busy; 76 if the lease was lost, after stopping the command and all it started.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
public final class RunCommand extends ClientCommand {
    private static final int EX_UNAVAILABLE = 69;

    @Option(
            names = "--lock",
            paramLabel = "NAME",
            required = true,
            description = "A name to hold; a folder ends in /. Repeatable.")
    List<String> names;

    @Option(
            names = "--s3",
            description =
                    "Also give the command S3 credentials that end with the lease, in place of any other AWS identity and endpoint. "
                            + S3Environment.ONE_ADDRESS)
    boolean s3;

    @Option(
            names = "--shared",
            description =
                    "Hold the names together with other shared leases, to read only. Inside another run, names that it holds are used under its lease.")
    boolean shared;

    @Option(
            names = "--permits",
            paramLabel = "N",
            description = "Take one of N permits for each name, to read only. All who ask must give the same N.")
    @Nullable
    Integer permits;

    @Option(
            names = "--ttl",
            paramLabel = "TIME",
            defaultValue = "30s",
            description = "How long the lease outlives its last renewal. Default: ${DEFAULT-VALUE}.")
    Duration ttl;

    @Option(
            names = "--wait",
            paramLabel = "TIME",
            defaultValue = "0s",
            description = "How long to wait for the lock. Default: ${DEFAULT-VALUE}.")
    Duration wait;

    @Option(
            names = "--keep-for",
            paramLabel = "TIME",
            defaultValue = "0s",
            description =
                    "If the command succeeds, keep the first name blocked until this long after its start, so that a job runs once across hosts.")
    Duration keepFor;

    @Option(names = "--max-hold", paramLabel = "TIME", description = "End the lease, and the command, after this long.")
    @Nullable
    Duration maxHold;

    @Option(names = "--owner", paramLabel = "TEXT", description = "Shown in listings. Default: user@host:pid.")
    @Nullable
    String owner;

    @Option(
            names = "--grace",
            paramLabel = "TIME",
            description = "When the job is stopped, the time from SIGTERM to SIGKILL. Default: 2s.")
    Duration grace = Job.GRACE;

    @Option(
            names = "--leave-running",
            description =
                    "For a command that starts a daemon: release the lease when the command itself ends. By default it is held until all that the command started has ended.")
    boolean leaveRunning;

    @Parameters(arity = "1..*", paramLabel = "COMMAND")
    List<String> command;

    @Override
    int run(Fencegate fencegate) throws IOException, InterruptedException {
        // Before the lock, so that a typo does not wait for it.
        Job.requireRunnable(command.get(0));
        if (shared && permits != null) {
            throw new IllegalArgumentException("Give --shared or --permits, not both.");
        }
        LockRequest all = request(fencegate, names);
        // A reader queues behind a waiting writer, and that waits for the run around this one.
        Map<String, Lease> outer = mayShareOuterLeases() ? callers.holdersOf(names) : Map.of();
        List<String> missing =
                names.stream().filter(name -> !outer.containsKey(name)).toList();
        // S3 credentials fence the names of one lease only.
        if (s3 && (!missing.isEmpty() || Set.copyOf(outer.values()).size() > 1)) {
            return runUnderOwn(all);
        }
        return missing.isEmpty()
                ? runUnderOuter(requireNonNull(outer.get(names.get(0))))
                : runUnderOwn(request(fencegate, missing));
    }

    /** Writers and holders of permits in one job must still wait for each other, and an outer lease cannot be kept or cut short. */
    private boolean mayShareOuterLeases() {
        return shared && keepFor.isZero() && maxHold == null;
    }

    private LockRequest request(Fencegate fencegate, List<String> wanted) {
        LockRequest request = fencegate.lock(wanted).ttl(ttl).waitUpTo(wait).keepFor(keepFor);
        request = maxHold == null ? request : request.maxHold(maxHold);
        request = shared ? request.shared() : permits == null ? request : request.permits(permits);
        return owner == null ? request : request.owner(owner);
    }

    private Job.Result runJob(Lease lease) throws IOException, InterruptedException {
        ProcessBuilder job = new ProcessBuilder(command).inheritIO();
        job.environment().putAll(connection.asEnvironment());
        job.environment().putAll(CallersLeases.environmentFor(lease));
        if (s3) {
            connection.s3Environment(lease.s3Credentials()).applyTo(job.environment());
        }
        return Job.run(job, lease, grace, leaveRunning);
    }

    /** The outer run renews and releases the lease. This one watches it too, because it may have been left running. */
    private int runUnderOuter(Lease lease) throws IOException, InterruptedException {
        ScheduledExecutorService watcher = Threads.scheduler("outer-lease", 1);
        try {
            long interval = ttl.toMillis() / 3;
            var unused = watcher.scheduleWithFixedDelay(() -> check(lease), interval, interval, MILLISECONDS);
            int code = runJob(lease).exitCode();
            check(lease);
            return code;
        } finally {
            watcher.shutdown();
        }
    }

    /** If the lease is over, this tells its listeners and fails. */
    private static void check(Lease lease) {
        try {
            lease.verify();
        } catch (UnavailableException e) {
            // Only the outer run knows how long the lease lasts without an answer.
        }
    }

    private int runUnderOwn(LockRequest request) throws IOException, InterruptedException {
        try (Lease lease = request.acquire()) {
            Job.Result result = null;
            try {
                result = runJob(lease);
            } finally {
                if (result == null || !result.succeeded()) {
                    lease.cancelKeep();
                }
            }
            try {
                // Also finds a loss that no renewal has noticed yet.
                lease.release();
            } catch (UnavailableException e) {
                boolean keepLost = result.succeeded() && !keepFor.isZero();
                Messages.report((keepLost
                                ? "The command succeeded, but --keep-for could not be set, so it may run again. "
                                : "The lease could not be released, and will run out by itself. ")
                        + e.getMessage());
                if (keepLost) {
                    return EX_UNAVAILABLE;
                }
            }
            return result.exitCode();
        }
    }
}

package io.fencegate.cli.client;

import io.fencegate.cli.Main;
import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import io.fencegate.client.LockRequest;
import io.fencegate.client.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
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
    @Option(
            names = "--lock",
            paramLabel = "NAME",
            required = true,
            description = "A name to hold; a folder ends in /. Repeatable.")
    List<String> names;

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
            description = "Keep the names blocked this long afterwards, so that a job runs once across hosts.")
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
            description = "When the lease is lost, the time from SIGTERM to SIGKILL. Default: 2s.")
    Duration grace = Job.GRACE;

    @Parameters(arity = "1..*", paramLabel = "COMMAND")
    List<String> command;

    @Override
    int run(Fencegate fencegate) throws IOException, InterruptedException {
        // Before the lock: a typo must not block the names for all of --keep-for.
        Job.requireRunnable(command.get(0));
        LockRequest request = fencegate.lock(names).ttl(ttl).waitUpTo(wait).keepFor(keepFor);
        request = maxHold == null ? request : request.maxHold(maxHold);
        request = owner == null ? request : request.owner(owner);
        try (Lease lease = request.acquire()) {
            ProcessBuilder job = new ProcessBuilder(command).inheritIO();
            job.environment().putAll(connection.asEnvironment());
            job.environment()
                    .putAll(Map.of(
                            "FENCEGATE_TOKEN", lease.token(), "FENCEGATE_TOKEN_NUMBER", Long.toString(lease.number())));
            int code = Job.run(job, lease, grace);
            try {
                // Also finds a loss that no renewal has noticed yet.
                lease.release();
            } catch (UnavailableException e) {
                Main.report("The lease could not be released, and will run out by itself. " + e.getMessage());
            }
            return code;
        }
    }
}

package io.fencegate.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that needs a connection. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
abstract class ClientCommand implements Callable<Integer> {
    @Mixin
    Connection connection;

    CallersLeases callers;

    abstract int run(Fencegate fencegate) throws IOException, InterruptedException;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Fencegate fencegate = connection.open()) {
            // After Ctrl-C too, the next command should not have to wait for this one's lease to run out.
            Runtime.getRuntime().addShutdownHook(new Thread(fencegate::close));
            callers = new CallersLeases(fencegate);
            StandardOutput output = new StandardOutput();
            System.setOut(new PrintStream(output, true, UTF_8));
            int code = run(fencegate);
            output.requireWritten();
            return code;
        }
    }

    /** A command that changes files: under {@code FENCEGATE_TOKEN}, or else under a lease of its own. */
    abstract static class Locking extends ClientCommand {
        @Option(
                names = "--wait",
                paramLabel = "TIME",
                defaultValue = "30s",
                description =
                        "How long to wait for the lock, if there is no FENCEGATE_TOKEN. Default: ${DEFAULT-VALUE}.")
        Duration wait;

        /** The caller's lease for the first name, or else a new one on all of them. */
        Lease lease(Fencegate fencegate, String... names) {
            return callers.covering(names[0])
                    .orElseGet(() -> fencegate.lock(names).waitUpTo(wait).acquire());
        }
    }

    /** Only its owner can read it, and it is deleted when this process ends. */
    static Path scratchFile() throws IOException {
        Path file = Files.createTempFile("fencegate", null);
        file.toFile().deleteOnExit();
        return file;
    }

    static String asFolder(String path) {
        return path.isEmpty() || path.endsWith("/") ? path : path + "/";
    }

    static boolean isStandardStream(@Nullable Path file) {
        return file == null || file.toString().equals("-");
    }
}

package io.fencegate.cli.client;

import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import java.io.IOException;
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

    abstract int run(Fencegate fencegate) throws IOException, InterruptedException;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Fencegate fencegate = connection.open()) {
            // After Ctrl-C too, the next command should not have to wait for this one's lease to run out.
            Runtime.getRuntime().addShutdownHook(new Thread(fencegate::close));
            int code = run(fencegate);
            if (System.out.checkError()) {
                throw new IOException("Cannot write to standard output");
            }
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

        Lease lease(Fencegate fencegate, String name) {
            return Connection.callersLease(fencegate)
                    .orElseGet(() -> fencegate.lock(name).waitUpTo(wait).acquire());
        }
    }

    static String asFolder(String path) {
        return path.isEmpty() || path.endsWith("/") ? path : path + "/";
    }

    static boolean isStandardStream(@Nullable Path file) {
        return file == null || file.toString().equals("-");
    }
}

package io.fencegate.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.fencegate.protocol.SetupException;
import io.fencegate.server.FencegateServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** Every line of the timeline is what a client reported, or what the file holds. */
@Command(name = "demo", description = "Freeze a real client past its lease, first without fencing and then with it.")
public final class DemoCommand implements Callable<Integer> {
    private static final Duration LIMIT = Duration.ofMinutes(1);

    private long start;

    @Override
    public Integer call() throws IOException, InterruptedException {
        System.setProperty("org.slf4j.simpleLogger.log.io.fencegate", "error");
        Path folder = Files.createTempDirectory("fencegate-demo");
        try (FencegateServer server = FencegateServer.embedded(folder)) {
            System.out.println("Clients A and B each add an item to a shopping list, under a lock.");
            boolean keptUnfenced = story(
                    "Without fencing: a lock, and direct access to the file",
                    server.uri(),
                    folder.resolve("unfenced.txt"),
                    false);
            boolean keptFenced = story(
                    "With Fencegate: the same lock, and the token on each read and write",
                    server.uri(),
                    folder.resolve("fenced.txt"),
                    true);
            return !keptUnfenced && keptFenced ? 0 : 1;
        } finally {
            try (Stream<Path> files = Files.walk(folder)) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            }
        }
    }

    /** Says whether B's update survived. */
    private boolean story(String title, URI server, Path file, boolean fenced)
            throws IOException, InterruptedException {
        System.out.printf("%n%s%n", title);
        Files.writeString(file, "milk");
        Process clientA = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Shopper.class.getName(),
                        server.toString(),
                        file.toString(),
                        Boolean.toString(fenced))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        // A frozen process must not outlive a demo that is interrupted or stuck.
        Runtime.getRuntime().addShutdownHook(new Thread(clientA::destroyForcibly));
        CompletableFuture.delayedExecutor(LIMIT.toSeconds(), SECONDS).execute(clientA::destroyForcibly);
        try (BufferedReader reports = clientA.inputReader(UTF_8)) {
            String locked = reports.readLine();
            start = System.nanoTime();
            tell("A", locked);
            tell("A", reports.readLine());
            signal(clientA, "STOP", "is frozen, with " + Shopper.TTL_MS + " ms left on its lease");
            new Shopper(server, file, fenced)
                    .add("bread", LIMIT.toMillis(), step -> tell("B", step), InputStream.nullInputStream());
            // Only now, because a JVM can run on for a moment after SIGSTOP.
            clientA.getOutputStream().close();
            signal(clientA, "CONT", "wakes up");
            tell("A", reports.readLine());
        }
        String list = Files.readString(file);
        boolean kept = list.contains("bread");
        System.out.printf("  The file holds [%s]. B's update is %s.%n", list, kept ? "KEPT" : "LOST");
        return kept;
    }

    private void signal(Process process, String signal, String what) throws IOException, InterruptedException {
        if (new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())
                        .start()
                        .waitFor()
                != 0) {
            throw new SetupException("The demo could not send SIG" + signal + " to its client.");
        }
        tell("A", what + " (SIG" + signal + " to process " + process.pid() + ")");
    }

    private void tell(String who, @Nullable String what) {
        if (what == null) {
            throw new SetupException("The demo's client process ended early.");
        }
        System.out.printf(Locale.ROOT, "  %5.2f s  %s %s%n", (System.nanoTime() - start) / 1e9, who, what);
    }
}

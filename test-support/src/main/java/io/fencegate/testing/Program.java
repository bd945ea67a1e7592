package io.fencegate.testing;

import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A server started through {@code ./fencegate}, which can be killed and started again on the same port. */
public final class Program implements AutoCloseable {
    /** The heap that the docs promise is enough. The quick compiler suits processes that live for seconds. */
    public static final String SMALL_JVM = "-Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1";

    private static boolean launcherPrepared;

    private final List<String> arguments = new ArrayList<>();
    private final Map<String, String> environment;
    private final Path folder = Scratch.folder();
    private final int port = Scratch.port();
    private volatile Child child;

    /** Starts it without waiting. Each argument is a text or a list of texts. */
    public Program(Map<String, String> environment, Object... words) {
        this.environment = environment;
        for (Object word : words) {
            (word instanceof List<?> list ? list : List.of(word)).forEach(part -> arguments.add(part.toString()));
        }
        arguments.addAll(List.of("--listen", "127.0.0.1:" + port));
        child = command(environment, folder, arguments);
    }

    public static Program start(Object... words) {
        return new Program(Map.of(), words).ready();
    }

    /** Runs any {@code ./fencegate} command. */
    public static Child command(Map<String, String> environment, Path workingFolder, List<String> arguments) {
        prepareLauncher();
        Map<String, String> all =
                new HashMap<>(Map.of("JAVA_OPTS", SMALL_JVM, "JAVA_HOME", System.getProperty("java.home")));
        // Cold JVMs that share a busy machine can take longer than the default for their first request.
        all.put("FENCEGATE_LOCKS_TIMEOUT", "10s");
        all.putAll(environment);
        List<String> command =
                new ArrayList<>(List.of(Scratch.checkout().resolve("fencegate").toString()));
        command.addAll(arguments);
        return new Child(command, all, workingFolder);
    }

    /** Has the class-data archive made, so that the time for that falls into no test's short lease. */
    public static synchronized void prepareLauncher() {
        if (!launcherPrepared) {
            List<String> command =
                    List.of(Scratch.checkout().resolve("fencegate").toString(), "--version");
            launcherPrepared =
                    new Child(command, Map.of("JAVA_HOME", System.getProperty("java.home")), Scratch.folder())
                                    .exitCode()
                            == 0;
        }
    }

    public Program ready() {
        child.awaitOutput("is listening on");
        return this;
    }

    /** {@code kill -9} if it still runs, and a new start. */
    public void restart() {
        child.close();
        child = command(environment, folder, arguments);
        ready();
    }

    public Child process() {
        return child;
    }

    public Path workingFolder() {
        return folder;
    }

    public URI uri() {
        return URI.create("http://127.0.0.1:" + port);
    }

    public Api api() {
        return new Api(uri());
    }

    @Override
    public void close() {
        child.close();
    }
}

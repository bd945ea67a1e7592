package io.fencegate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A process that a test started, and can freeze or kill. Its output goes to files. */
public final class Child implements AutoCloseable {
    private static final Set<Child> RUNNING = ConcurrentHashMap.newKeySet();
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Process process;
    private final Path out;
    private final Path err;

    public Child(List<String> command, Map<String, String> environment, Path workingFolder) {
        Path logs = Scratch.folder();
        out = logs.resolve("out");
        err = logs.resolve("err");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(workingFolder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("FENCEGATE_"));
        builder.environment().putAll(environment);
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new IllegalStateException(
                    "Cannot start " + command.get(0) + ". Run the tests through scripts/test, which installs it.", e);
        }
        RUNNING.add(this);
    }

    public static Child start(String... command) {
        return new Child(List.of(command), Map.of(), Scratch.folder());
    }

    /** Runs a main class of this JVM's class path in a JVM of its own. */
    public static Child java(Class<?> mainClass, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                mainClass.getName()));
        command.addAll(List.of(arguments));
        return new Child(command, Map.of(), Scratch.folder());
    }

    static void killAll() {
        RUNNING.forEach(Child::close);
    }

    public String out() {
        return new String(outBytes(), UTF_8);
    }

    public byte[] outBytes() {
        return Scratch.unchecked(() -> Files.readAllBytes(out));
    }

    public String err() {
        return new String(Scratch.unchecked(() -> Files.readAllBytes(err)), UTF_8);
    }

    /** Waits for the pattern in the output, and gives its last group. */
    public String awaitOutput(String regex) {
        Pattern pattern = Pattern.compile(regex);
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .until(() ->
                        !process.isAlive() || pattern.matcher(out() + err()).find());
        Matcher found = pattern.matcher(out() + err());
        if (!found.find()) {
            throw new AssertionError("The process ended without printing " + regex + ":\n" + out() + err());
        }
        return found.group(found.groupCount());
    }

    /** Writes to its standard input. */
    public Child type(String text) {
        return Scratch.unchecked(() -> {
            process.getOutputStream().write(text.getBytes(UTF_8));
            process.getOutputStream().flush();
            return this;
        });
    }

    public int exitCode() {
        if (!Scratch.unchecked(() -> process.waitFor(PATIENCE.toSeconds(), SECONDS))) {
            throw new AssertionError("The process is still running:\n" + out() + err());
        }
        return process.exitValue();
    }

    /** Waits for success, and gives the standard output. */
    public String succeed() {
        if (exitCode() != 0) {
            throw new AssertionError("The process exited with " + exitCode() + ":\n" + out() + err());
        }
        return out();
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public void signal(String name) {
        if (process.isAlive()) {
            Scratch.unchecked(() -> new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                    .start()
                    .waitFor());
        }
    }

    public void freeze() {
        signal("STOP");
    }

    public void thaw() {
        signal("CONT");
    }

    /** {@code kill -9}, for the process and all that it started. */
    @Override
    public void close() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        exitCode();
        RUNNING.remove(this);
    }
}

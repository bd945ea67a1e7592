package io.fencegate.benchmarks;

import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The CPU time of this JVM and the servers that it started. With every core busy, that is what sets a rate. */
final class Cpu {
    private Cpu() {}

    private static Stream<ProcessHandle> processes() {
        return Stream.concat(
                Stream.of(ProcessHandle.current()), ProcessHandle.current().children());
    }

    /** Nanoseconds so far, by program. HDFS runs in this JVM, and so counts as the clients. */
    static Map<String, Long> byProgram() {
        Map<String, Long> nanos = new TreeMap<>();
        processes()
                .forEach(process -> nanos.merge(
                        name(process),
                        process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos(),
                        Long::sum));
        return nanos;
    }

    private static String name(ProcessHandle process) {
        String program = process.info().command().orElse("").replaceAll(".*/", "");
        return process.equals(ProcessHandle.current()) ? "clients" : program.equals("java") ? "fencegate" : program;
    }

    /** The time that the JIT compilers of all the JVMs have run so far. */
    static Duration compiling() {
        return Duration.ofNanos(processes()
                .mapToLong(process -> Scratch.unchecked(() -> {
                    try (Stream<Path> threads = Files.list(Path.of("/proc/" + process.pid() + "/task"))) {
                        return threads.mapToLong(Cpu::compiling).sum();
                    }
                }))
                .sum());
    }

    private static long compiling(Path thread) {
        try {
            return Files.readString(thread.resolve("comm")).contains("CompilerThre")
                    ? Long.parseLong(
                            Files.readString(thread.resolve("schedstat")).replaceAll("(?s) .*", ""))
                    : 0;
        } catch (IOException ended) {
            return 0;
        }
    }
}

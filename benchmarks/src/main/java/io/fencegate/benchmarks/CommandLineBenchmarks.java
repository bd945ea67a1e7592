package io.fencegate.benchmarks;

import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Scratch;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Whole commands, from the start of their process to its end. */
record CommandLineBenchmarks(Report report) {
    void run() {
        DirectStore store = DirectStore.Kind.LOCAL.fresh();
        store.write("small", "content");
        try (Rig rig = new Rig(store)) {
            String launcher = Scratch.checkout().resolve("fencegate").toString();
            String url = "--url=" + rig.server.uri();
            List<String> get = List.of(launcher, "get", url, "small");
            List<String> run = List.of(launcher, "run", url, "--lock", "job", "--", "true");
            Map<String, String> noArchive = Map.of("XDG_CACHE_HOME", "/dev/null");
            report.table(
                    "Commands",
                    Race.run(
                            1,
                            Duration.ZERO,
                            Race.ROUND,
                            command("get", get, Map.of()),
                            command("get, without the archive", get, noArchive),
                            command("run -- true", run, Map.of()),
                            command("run -- true, without the archive", run, noArchive),
                            command(
                                    "curl of the same file",
                                    List.of("curl", "--fail", "--silent", rig.server.uri() + "/v1/files/small"),
                                    Map.of())));
        }
    }

    private static Contender command(String name, List<String> words, Map<String, String> environment) {
        ProcessBuilder command = new ProcessBuilder(words)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        command.environment().putAll(environment);
        return new Contender(
                name,
                client -> Contender.require("The exit code", 0, command.start().waitFor()),
                done -> {});
    }
}

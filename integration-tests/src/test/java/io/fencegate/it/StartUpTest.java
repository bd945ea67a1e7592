package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Minio;
import io.fencegate.testing.Program;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class StartUpTest {
    private static Child run(String arguments) {
        return Program.command(
                Map.of(),
                Scratch.folder(),
                List.of(arguments
                        .replace("MINIO", Minio.endpoint().toString())
                        .replace("CLOSED", "127.0.0.1:" + Scratch.port())
                        .split(" ", -1)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            serve --storge x                                                 | Unknown option
            serve --listen 7400                                              | HOST:PORT
            serve --listen 0.0.0.0:7400                                      | --auth-file
            serve --storage-timeout 10                                       | with a unit
            serve --storage gs://bucket --locks memory                       | not gs://
            serve --locks localhost:6379                                     | neither a URL
            serve --storage . --locks ./locks                                | lies inside --storage
            serve --storage s3://bucket/x                                    | --locks is required
            lock-service                                                     | --locks is required
            gateway                                                          | --lock-service
            serve --locks redis://:hush@CLOSED                               | Connection refused
            serve --lock=redis://:hush@CLOSED                                | Unknown option
            serve --locks memory --storage s3://absent/x --s3-endpoint MINIO | NoSuchBucket
            serve --locks memory --storage hdfs://CLOSED/x                   | Connection refused
            serve --locks memory --storage hdfs://name_node:8020/x           | underscore
            gateway --lock-service http://my_gate:7400                       | underscore
            ls --url http://me:hush@my_gate:7400                             | underscore
            """)
    void aMistakeGivesOneClearLineAndAFailure(String arguments, String cause) {
        try (Child program = run(arguments)) {
            assertThat(program.exitCode()).isNotZero();
            assertThat(program.err())
                    .hasLineCount(1)
                    .startsWith("fencegate: ")
                    .contains(cause)
                    .doesNotContain("hush");
            assertThat(program.out()).isEmpty();
        }
    }

    @Test
    void aPortThatIsTakenIsOneLineToo() {
        try (Child program =
                run("lock-service --locks memory --listen " + Minio.endpoint().getAuthority())) {
            assertThat(program.exitCode()).isNotZero();
            assertThat(program.err()).hasLineCount(1).contains("Address already in use");
        }
    }

    @Test
    void checkStorageNamesWhatItTried() {
        assertThat(run("check-storage --s3-endpoint MINIO --storage s3://" + Minio.newBucket())
                        .succeed())
                .contains("ok: a replayed", "can be used");
        assertThat(run("gateway --help").succeed()).contains("--lock-service", "FENCEGATE_LISTEN");
    }

    @Test
    void optionsComeFromTheEnvironmentAndNamesSurviveAnAsciiLocale() {
        DirectStore store = DirectStore.Kind.LOCAL.fresh();
        try (Program fencegate = new Program(
                        Map.of("FENCEGATE_STORAGE", store.location(), "FENCEGATE_LOCKS", "memory", "LC_ALL", "C"),
                        "serve")
                .ready()) {
            fencegate.api().put("日本語 é", fencegate.api().lock("日本語 é"), "x").expect(201);

            assertThat(store.text("日本語 é")).contains("x");
        }
    }

    @Test
    void theComposeFileIsValidAndPublishesOnLoopbackOnly() {
        String config = new Child(List.of("docker-compose", "config"), Map.of(), Scratch.checkout()).succeed();

        assertThat(Pattern.compile("host_ip: 127.0.0.1")
                        .matcher(config)
                        .results()
                        .count())
                .isPositive()
                .isEqualTo(
                        Pattern.compile("published:").matcher(config).results().count());
    }

    @Test
    void theComposeFileBuildsItsImageOnce() throws IOException {
        JsonNode services = new JsonMapper()
                .readTree(
                        new Child(List.of("docker-compose", "config", "--format", "json"), Map.of(), Scratch.checkout())
                                .succeed())
                .get("services");

        assertThat(services.valueStream()
                        .filter(service -> service.path("image").asText().equals("fencegate:local"))
                        .map(service -> service.has("build") + " "
                                + service.path("pull_policy").asText()))
                .containsExactlyInAnyOrder("true build", "false never", "false never", "false never");
    }

    @Test
    void theReadmesWalkThroughPrintsWhatItSays() throws IOException {
        String readme = Files.readString(Scratch.checkout().resolve("README.md"));
        String script =
                readme.substring(readme.indexOf("## See a late write refused")).split("```(sh)?\n", 3)[1];
        List<String> promised = script.lines()
                .filter(line -> line.startsWith("# → "))
                .map(line -> line.substring(4))
                .toList();

        try (Program fencegate = Program.start("serve")) {
            // A's lease is short, and a busy machine can take longer than that for a server's first write.
            fencegate
                    .api()
                    .put("warm", fencegate.api().lock("warm"), "x".repeat(100_000))
                    .expect(201);
            String printed = new Child(
                            List.of(
                                    "sh",
                                    "-ec",
                                    script.replace("7400", "" + fencegate.uri().getPort())),
                            Map.of(),
                            fencegate.workingFolder())
                    .succeed();

            assertThat(printed.lines()).isNotEmpty().containsExactlyElementsOf(promised);
        }
    }

    @Test
    void theDemoLosesAnUpdateAndThenRefusesTheWrite() {
        assertThat(run("demo").succeed())
                .containsSubsequence(
                        "Without fencing", "SIGSTOP", "LOST", "With Fencegate", "SIGSTOP", "409 stale-token", "KEPT");
    }
}

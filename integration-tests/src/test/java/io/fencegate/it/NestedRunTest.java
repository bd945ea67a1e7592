package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.testing.Api;
import io.fencegate.testing.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A shared {@code run} does not queue for what a {@code run} around it holds. */
@Tag("slow")
class NestedRunTest extends Shell {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --shared --lock t/                          | --lock t/               | 1
            --shared --lock t/                          | --lock t/a --s3         | 1
            --lock t/                                   | --lock t/a              | 1
            --shared --lock t/ -- fencegate run --lock u | --lock t/a              | 2
            --shared --lock t/                          | --lock t/a --lock other | 2
            """)
    void itSharesTheOuterLeaseWhileAWriterWaits(String outer, String inner, int leases) throws IOException {
        store.write("t/a", "text\n");
        Files.writeString(folder.resolve("job"), """
                echo started; while [ ! -e go ]; do sleep 0.1; done
                fencegate run --shared %s -- sh -ec 'fencegate get t/a; echo inside; read -r _'
                fencegate get t/a""".formatted(inner));
        Child run = shell("exec fencegate run " + outer + " -- sh -e job");
        run.awaitOutput("started");
        CompletableFuture<Api.Answer> writer =
                api.start("POST", "/v1/leases", "{\"names\":[\"t/a\"],\"waitMs\":60000}");
        await().until(() -> api.get("/v1/queue").text().contains("t/a"));

        Files.createFile(folder.resolve("go"));

        run.awaitOutput("inside");
        assertThat(leases()).hasSize(leases);
        assertThat(writer).isNotDone();
        assertThat(run.type("\n").succeed()).isEqualTo("started\ntext\ninside\ntext\n");
        assertThat(writer.join().status()).isEqualTo(201);
    }

    @Test
    void itsCommandIsStoppedWhenTheLeaseThatItSharesEnds() {
        String token = api.lock("t/");
        Child run = shell("FENCEGATE_TOKEN=" + token
                + " exec fencegate run --shared --lock t/a --ttl 1s -- sh -c 'echo job $$; exec sleep 300'");
        String job = run.awaitOutput("job (\\d+)\n");

        api.release(token);

        assertThat(run.exitCode()).isEqualTo(76);
        assertThat(isRunning(job)).isFalse();
    }

    @Test
    void itTakesALeaseOfItsOwnIfTheOuterOneHasEnded() {
        String token = api.lock("t/");
        api.release(token);

        Child run = shell("FENCEGATE_TOKEN=" + token
                + " fencegate run --shared --lock t/a -- sh -c 'echo $FENCEGATE_TOKEN_NUMBER'");

        assertThat(Long.parseLong(run.succeed().strip())).isGreaterThan(Api.number(token));
        assertThat(run.err()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "--lock t/a",
        "--permits 2 --lock t/a",
        "--shared --max-hold 1m --lock t/a",
        "--shared --keep-for 1m --lock t/a",
        "--shared --s3 --lock t/a --lock other"
    })
    void aRunThatNeedsALeaseOfItsOwnDoesNotShare(String options) {
        assertThat(failing(75, "FENCEGATE_TOKEN=" + api.lock("t/") + " fencegate run " + options + " -- true"))
                .contains("t/ is locked");
    }
}

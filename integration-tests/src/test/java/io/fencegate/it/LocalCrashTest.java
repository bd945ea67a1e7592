package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.internal.Threads;
import io.fencegate.testing.Api;
import io.fencegate.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The default setup, {@code ./fencegate serve} with no options, under {@code kill -9}. */
@Tag("slow")
class LocalCrashTest {
    private static final int KILLS = 6;
    private static final int WRITERS = 4;

    /** Writes versions 1, 2, 3 and so on of one file, each under a new lease and with its number in the Content-Type. */
    private static final class Writer {
        final String path;
        final Map<String, String> etags = new ConcurrentHashMap<>();
        volatile int acknowledged;
        int attempted;

        Writer(String path) {
            this.path = path;
        }

        void writeUntilKilled(Api api) {
            try {
                while (true) {
                    String token = api.lock(path, 1000);
                    String version = ++attempted + "-" + Api.number(token);
                    Api.Answer answer =
                            api.put(path, token, (version + "\n").repeat(5000), "Content-Type", "text/" + version);
                    if (answer.status() < 300) {
                        etags.put(version, answer.header("ETag"));
                        acknowledged = attempted;
                    }
                    api.release(token);
                }
            } catch (IllegalStateException connectionLost) {
                // The server has been killed.
            }
        }

        void verify(Api api, Path files) throws IOException {
            Api.Answer file = api.get(Api.file(path)).expect(200);
            String version = file.header("Content-Type").substring("text/".length());
            String[] serialAndToken = version.split("-", 2);

            assertThat(file.text().equals((version + "\n").repeat(5000)))
                    .as("whole, and of its Content-Type")
                    .isTrue();
            assertThat(Files.readString(files.resolve(path)).equals(file.text()))
                    .isTrue();
            assertThat(Integer.parseInt(serialAndToken[0])).isBetween(acknowledged, attempted);
            assertThat(api.get("/v1/fences/" + path).json().get("number").asLong())
                    .isGreaterThanOrEqualTo(Long.parseLong(serialAndToken[1]));
            etags.forEach((written, etag) ->
                    assertThat(etag.equals(file.header("ETag"))).isEqualTo(written.equals(version)));
        }
    }

    @Test
    void filesStayWholeAndAgreeWithTheirFencesAndLeasesSurvive() throws IOException {
        Random random = new Random(1);
        List<Writer> writers = IntStream.range(0, WRITERS)
                .mapToObj(i -> new Writer("file" + i))
                .toList();
        try (Program fencegate = Program.start("serve")) {
            Api api = fencegate.api();
            Path files = fencegate.workingFolder().resolve("fencegate-data/files");
            String longLease = api.lock("held throughout", 600_000);
            for (int kill = 0; kill < KILLS; kill++) {
                List<Integer> before =
                        writers.stream().map(writer -> writer.acknowledged).toList();
                List<CompletableFuture<Void>> running = writers.stream()
                        .map(writer -> CompletableFuture.runAsync(
                                () -> writer.writeUntilKilled(api), task -> new Thread(task).start()))
                        .toList();
                await().atMost(Duration.ofMinutes(1))
                        .until(() ->
                                IntStream.range(0, WRITERS).allMatch(i -> writers.get(i).acknowledged > before.get(i)));
                Threads.sleep(Duration.ofMillis(random.nextInt(300)));
                fencegate.process().close();
                running.forEach(CompletableFuture::join);
                fencegate.restart();

                for (Writer writer : writers) {
                    writer.verify(api, files);
                }
                assertThat(files.resolve("_fencegate/staging")).isEmptyDirectory();
            }
            api.put("held throughout", longLease, "still mine").expect(201);
        }
    }
}

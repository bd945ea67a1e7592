package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fencegate.testing.Api;
import io.fencegate.testing.Child;
import io.fencegate.testing.Program;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The default server, with its files and its leases on a small file system of its own. */
@Tag("slow")
class FullDiskTest {
    @Test
    void readsAndDeletesGoOnAndFailedWritesLeaveNothing() throws IOException {
        assumeTrue(
                Child.start("sh", "-c", "unshare --map-root-user --mount true").exitCode() == 0,
                "A full disk is not tested, because this system allows no user namespaces to mount one in.");
        Path folder = Scratch.folder();
        String serve =
                "mount -t tmpfs -o size=6m tmpfs \"$PWD\" && cd \"$PWD\" && exec \"$0\" serve --listen 127.0.0.1:0";
        try (Child server = new Child(
                List.of(
                        "unshare",
                        "--map-root-user",
                        "--mount",
                        "sh",
                        "-c",
                        serve,
                        Scratch.checkout().resolve("fencegate").toString()),
                Map.of("JAVA_OPTS", Program.SMALL_JVM),
                folder)) {
            Api api = new Api(URI.create(server.awaitOutput("listening on (\\S+)\n")));
            Path disk = Path.of("/proc/" + server.handle().pid() + "/cwd");
            String writer = api.lock("d/");
            api.put("d/small", writer, "small").expect(201);
            api.put("d/large", writer, "x".repeat(2 << 20)).expect(201);
            assertThat(api.put("d/too-large", writer, "x".repeat(8 << 20)).outcome())
                    .isEqualTo("424 storage-full");
            assertThatThrownBy(() -> Files.write(disk.resolve("filler"), new byte[8 << 20]))
                    .hasMessageContaining("No space");

            for (int i = 0; i < 30; i++) {
                assertThat(api.put("d/small", writer, "more").outcome()).isEqualTo("424 storage-full");
            }
            api.release(writer).expect(204);
            for (int i = 0; i < 100; i++) {
                String reader = api.lock("d/");
                assertThat(api.read("d/small", reader).text()).isEqualTo("small");
                api.release(reader).expect(204);
            }
            api.get("/health/ready").expect(200);
            assertThat(disk.resolve("fencegate-data/files/_fencegate/staging")).isEmptyDirectory();
            assertThat(server.err()).contains("No space left on device");

            String cleaner = api.lock("d/");
            api.delete("d/large", cleaner).expect(204);
            api.put("d/small", cleaner, "room again").expect(200);
        }
    }
}

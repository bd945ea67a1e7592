package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.server.FencegateServer;
import io.fencegate.testing.Api;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Program;
import io.fencegate.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;

/** A server in this JVM, and a shell that reaches it through {@code ./fencegate}. */
abstract class Shell {
    final DirectStore store = DirectStore.Kind.LOCAL.fresh();
    final Path folder = Scratch.folder();

    @AutoClose
    final FencegateServer server = FencegateServer.embedded(Path.of(store.location()));

    final Api api = new Api(server.uri());

    Child shell(String script) {
        Program.prepareLauncher();
        Map<String, String> environment = Map.of(
                "FENCEGATE_URL",
                server.uri().toString(),
                "PATH",
                Scratch.checkout() + ":" + System.getenv("PATH"),
                "JAVA_HOME",
                System.getProperty("java.home"));
        return new Child(List.of("bash", "-ec", script), environment, folder);
    }

    /** Waits for this exit code, and gives the standard error. */
    String failing(int code, String script) {
        Child command = shell(script);
        assertThat(command.exitCode()).as(command.err()).isEqualTo(code);
        return command.err();
    }

    JsonNode leases() {
        return api.get("/v1/leases").json().get("leases");
    }

    static boolean isRunning(String pid) {
        return Child.start("sh", "-c", "ps -o stat= -p " + pid + " | grep -qv Z")
                        .exitCode()
                == 0;
    }
}

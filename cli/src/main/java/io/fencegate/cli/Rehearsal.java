package io.fencegate.cli;

import io.fencegate.server.FencegateServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs the everyday commands once, against a server of its own, so that the JVM can archive the classes that they load.
 * The launcher starts it with none of the caller's settings.
 */
public final class Rehearsal {
    private Rehearsal() {}

    /** The one argument is an empty folder, which the launcher removes. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        String file = Files.writeString(folder.resolve("file"), "{}").toString();
        try (FencegateServer server = FencegateServer.embedded(Files.createDirectory(folder.resolve("storage")))) {
            String url = "--url=" + server.uri();
            Stream.of(
                            List.of("put", url, "d/f", file),
                            List.of("get", url, "d/f", file),
                            List.of("get", url, "absent"),
                            List.of("increment", url, "d/f", "/n"),
                            List.of("ls", url),
                            List.of("run", url, "--lock=d/", "--s3", "--", "true"))
                    .forEach(command -> Main.execute(command.toArray(String[]::new)));
        }
        System.exit(0);
    }
}

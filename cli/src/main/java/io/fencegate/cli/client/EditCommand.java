package io.fencegate.cli.client;

import io.fencegate.cli.terminal.Messages;
import io.fencegate.client.Content;
import io.fencegate.client.Fencegate;
import io.fencegate.client.FileStream;
import io.fencegate.client.FileVersion;
import io.fencegate.client.Lease;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "edit",
        description =
                "Lock a file, pipe it through a filter such as jq, and write the result. A filter that fails or prints nothing writes nothing.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
public final class EditCommand extends ClientCommand.Locking {
    @Option(names = "--allow-empty", description = "Store the filter's output even if it is empty.")
    boolean allowEmpty;

    @Parameters(index = "0", paramLabel = "PATH", description = "An absent file is empty input.")
    String path;

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "COMMAND", description = "Put -- before it.")
    List<String> command;

    @Override
    int run(Fencegate fencegate) throws IOException, InterruptedException {
        Path input = scratchFile();
        Path output = scratchFile();
        try (Lease lease = lease(fencegate, path)) {
            FileVersion old = null;
            try (FileStream current = lease.open(path).orElse(null);
                    OutputStream copy = Files.newOutputStream(input)) {
                if (current != null) {
                    old = current.version();
                    current.transferTo(copy);
                }
            }
            ProcessBuilder filter = new ProcessBuilder(command)
                    .inheritIO()
                    .redirectInput(input.toFile())
                    .redirectOutput(output.toFile());
            int code = Job.produce(filter, lease);
            if (code != 0) {
                return code;
            }
            if (Files.size(output) == 0 && !allowEmpty) {
                Messages.report(
                        "The filter printed nothing" + (old == null ? ", and '" + path + "' does not exist" : "")
                                + ". Nothing was written. To store an empty file, use --allow-empty.");
                return 1;
            }
            lease.write(
                    path, old == null ? Content.of(output) : Content.of(output).like(old));
            return 0;
        }
    }
}

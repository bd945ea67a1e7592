package io.fencegate.cli;

import io.fencegate.common.ApiKeys;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "create-key",
        description =
                "Make an API key, print it, and add its hash to an auth file. Servers read the file when they start.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
final class CreateKeyCommand implements Runnable {
    @Option(
            names = "--auth-file",
            paramLabel = "FILE",
            required = true,
            defaultValue = "${env:FENCEGATE_AUTH_FILE}",
            description = "Created if it does not exist.")
    Path authFile;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            required = true,
            description = "Shown as the owner of leases that name none.")
    String name;

    @Option(names = "--role", paramLabel = "ROLE", required = true, description = "read, write or admin.")
    String role;

    @Option(
            names = "--prefix",
            paramLabel = "PREFIX",
            description =
                    "A folder (with a final /) or a path that the key may touch. Repeatable. Default: everything.")
    List<String> prefixes = new ArrayList<>();

    @Override
    public void run() {
        System.out.println(ApiKeys.create(authFile, name, role, prefixes));
    }
}

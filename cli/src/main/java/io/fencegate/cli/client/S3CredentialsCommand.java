package io.fencegate.cli.client;

import io.fencegate.client.Fencegate;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.protocol.internal.Json;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "s3-credentials",
        description =
                "Print S3 credentials for this API key, with which each change takes its own lease: eval \"$(fencegate s3-credentials)\"",
        footer = {
            "%nThey respect every lock, but cannot fence a program that pauses. For that, use run --s3.",
            "%n" + S3Environment.ONE_ADDRESS
        })
public final class S3CredentialsCommand extends ClientCommand {
    @Option(names = "--json", description = "Print them in the form of AWS's credential_process.")
    boolean json;

    @Override
    int run(Fencegate fencegate) {
        // Inside a job, credentials that fence nothing must not take the place of the lease's own.
        S3Credentials credentials = Connection.variable("FENCEGATE_TOKEN")
                .map(token -> fencegate.borrow(token).s3Credentials())
                .orElseGet(fencegate::s3Credentials);
        if (json) {
            System.out.println(Json.text(new TreeMap<>(Map.of(
                    "Version",
                    1,
                    "AccessKeyId",
                    credentials.accessKeyId(),
                    "SecretAccessKey",
                    credentials.secretAccessKey()))));
            return 0;
        }
        Map<String, String> variables = connection.s3Environment(credentials).variables();
        System.getenv().keySet().stream()
                .filter(name -> S3Environment.isForeign(name, System.getenv()) && !variables.containsKey(name))
                // A shell has no way to unset any other name.
                .filter(name -> name.matches("\\w+"))
                .sorted()
                .forEach(name -> System.out.println("unset " + name));
        variables.forEach(
                (name, value) -> System.out.println("export " + name + "='" + value.replace("'", "'\\''") + "'"));
        return 0;
    }
}

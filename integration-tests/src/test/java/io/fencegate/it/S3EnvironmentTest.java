package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The variables that {@code run --s3} and {@code s3-credentials} give to S3 tools. */
@Tag("slow")
class S3EnvironmentTest extends Shell {
    private static final String NO_SETTINGS = """
            unset AWS_REGION AWS_DEFAULT_REGION AWS_PROFILE AWS_DEFAULT_PROFILE AWS_CONFIG_FILE
            export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} HOME=$PWD
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AWS_REGION=eu-west-1                              | eu-west-1 eu-west-1
            AWS_REGION= AWS_DEFAULT_REGION=eu-west-2          | eu-west-2 eu-west-2
            AWS_REGION=eu-west-1 AWS_DEFAULT_REGION=eu-west-2 | eu-west-1 eu-west-2
            AWS_PROFILE=                                      | eu-north-1 eu-north-1
            AWS_PROFILE=prod AWS_CONFIG_FILE='~/.aws/config'  | ap-south-1 ap-south-1
            AWS_CONFIG_FILE=absent                            | us-east-1 us-east-1
            AWS_CONFIG_FILE=damaged                           | us-east-1 us-east-1
            """)
    void theCallersRegionStays(String settings, String regions) throws IOException {
        Files.writeString(folder.resolve("damaged"), "[default\n");
        Files.writeString(Files.createDirectory(folder.resolve(".aws")).resolve("config"), """
                [default]
                region = eu-north-1
                [profile prod]
                region = ap-south-1
                """);

        String seen = shell(NO_SETTINGS + "export " + settings + "\n" + """
                        fencegate run --lock x --s3 -- sh -c 'echo $AWS_REGION $AWS_DEFAULT_REGION'
                        eval "$(fencegate s3-credentials)"; echo $AWS_REGION $AWS_DEFAULT_REGION""").succeed();

        assertThat(seen.lines()).containsExactly(regions, regions);
    }

    @Test
    void mcAndPyIcebergAreSentToTheGatewayAndNowhereElse() {
        String seen = shell("""
                        env MC_HOST_prod=foreign MC_HOST_old-store=foreign MC_CONFIG_ENV_FILE=foreign MC_JSON=1 \\
                          PYICEBERG_CATALOG__MY_LAKE__URI=sqlite:///c.db PYICEBERG_CATALOG__MY_LAKE__S3__ENDPOINT=foreign \\
                          PYICEBERG_CATALOG__MY_LAKE__S3__SESSION_TOKEN=foreign fencegate run --lock x --s3 -- env""").succeed();

        Map<String, String> job = seen.lines()
                .filter(line -> line.matches("(AWS|MC|PYICEBERG)_.*"))
                .map(line -> line.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        String id = job.get("AWS_ACCESS_KEY_ID");
        String secret = job.get("AWS_SECRET_ACCESS_KEY");
        assertThat(job)
                .doesNotContainValue("foreign")
                .containsEntry(
                        "MC_HOST_fencegate",
                        "http://" + id + ":" + secret + "@" + server.uri().getAuthority())
                .containsEntry("MC_JSON", "1")
                .containsEntry("PYICEBERG_CATALOG__MY_LAKE__URI", "sqlite:///c.db");
        for (String catalog : new String[] {"PYICEBERG_CATALOG__DEFAULT", "PYICEBERG_CATALOG__MY_LAKE"}) {
            assertThat(job)
                    .containsEntry(catalog + "__S3__ENDPOINT", server.uri().toString())
                    .containsEntry(catalog + "__S3__REGION", job.get("AWS_REGION"))
                    .containsEntry(catalog + "__S3__ACCESS_KEY_ID", id)
                    .containsEntry(catalog + "__S3__SECRET_ACCESS_KEY", secret);
        }
    }

    @Test
    void theExportsNameOnlyWhatAShellCanUnset() {
        assertThat(shell("env MC_HOST_prod=x MC_HOST_old-store=x fencegate s3-credentials")
                        .succeed())
                .contains("unset MC_HOST_prod\n")
                .doesNotContain("old-store");
    }

    @Test
    void theHelpSaysThatS3ToolsNeedOneAddress() {
        for (String command : new String[] {"run", "s3-credentials"}) {
            assertThat(shell("fencegate " + command + " --help").succeed().replaceAll("\\s+", " "))
                    .contains("S3 tools take one address", "load balancer");
        }
    }
}

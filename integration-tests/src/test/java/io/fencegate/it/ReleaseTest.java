package io.fencegate.it;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.testing.Child;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What is shipped, built from a copy of the sources and used outside the checkout. */
@Timeout(value = 15, unit = MINUTES)
@Tag("slow")
class ReleaseTest {
    private final Path work = Scratch.folder();

    private String shell(String script, Map<String, String> environment) {
        Child child = new Child(List.of("bash", "-ec", script), environment, work);
        await().atMost(Duration.ofMinutes(10)).until(() -> !child.handle().isAlive());
        return child.succeed();
    }

    @Test
    void theArchiveRunsTheMainJobAndAnExampleBuildsAgainstTheInstalledJars() throws IOException {
        // A repository of its own keeps the install out of the developer's, from which it takes what is downloaded
        // already.
        String cache = "<id>cache</id><url>"
                + Path.of(System.getProperty("maven.repository")).toUri()
                + "</url><releases><checksumPolicy>ignore</checksumPolicy></releases><snapshots><enabled>false</enabled></snapshots>";
        Files.writeString(work.resolve("settings.xml"), """
                <settings><localRepository>%s</localRepository>
                  <profiles><profile><id>cache</id>
                    <repositories><repository>%s</repository></repositories>
                    <pluginRepositories><pluginRepository>%s</pluginRepository></pluginRepositories>
                  </profile></profiles><activeProfiles><activeProfile>cache</activeProfile></activeProfiles>
                </settings>""".formatted(work.resolve("repository"), cache, cache));

        String jars = shell("""
                mkdir source release stock
                tar -c -C "$CHECKOUT" --exclude=target --exclude=.git --exclude=.tools --exclude=fencegate-data . | tar -x -C source
                source/scripts/release --settings "$PWD/settings.xml" install >&2
                tar -xzf source/cli/target/fencegate-*.tar.gz -C release --strip-components=1
                ln -s release/bin/fencegate fencegate
                mkdir -p stock/src/main/java
                cp source/examples/own-project/pom.xml stock
                cp source/examples/src/main/java/io/fencegate/examples/UpdateStock.java stock/src/main/java
                rm -r source
                mvn --batch-mode --quiet --settings settings.xml --file stock package >&2
                ls repository/io/fencegate/*/*/*.jar stock/target/dependency
                """, Map.of("CHECKOUT", Scratch.checkout().toString()));

        assertThat(jars)
                .containsPattern("fencegate-client-\\S+-sources.jar")
                .containsPattern("fencegate-spring-boot-starter-\\S+-javadoc.jar")
                .doesNotContain("hadoop", "jedis", "jetty");
        assertThat(shell("""
                mkdir -p embedded/src/main/java
                sed s/fencegate-client/fencegate-server/ stock/pom.xml > embedded/pom.xml
                cat > embedded/src/main/java/Embed.java <<'END'
                import io.fencegate.server.*;
                public class Embed {
                    public static void main(String[] arguments) {
                        FencegateServer.embedded(java.nio.file.Path.of("embedded/files")).close();
                        FencegateServer.start(new Settings().locks("memory").storage("hdfs://127.0.0.1:1/files"));
                    }
                }
                END
                mvn --batch-mode --quiet --settings settings.xml --file embedded package >&2
                ls embedded/target/dependency
                java -cp 'embedded/target/classes:embedded/target/dependency/*' Embed 2>&1 || true
                """, Map.of()))
                .contains("jetty-server", "hdfs:// needs io.fencegate:fencegate-storage-hdfs on the class path.")
                .doesNotContain("hadoop", "aws", "azure");

        try (Child server = new Child(
                List.of(work.resolve("fencegate").toString(), "serve", "--listen", "127.0.0.1:0"), Map.of(), work)) {
            String printed = shell("""
                    echo 5 | ./fencegate put apples.txt
                    java -cp 'stock/target/stock-1.jar:stock/target/dependency/*' io.fencegate.examples.UpdateStock $FENCEGATE_URL
                    cat fencegate-data/files/apples.txt
                    """, Map.of("FENCEGATE_URL", server.awaitOutput("listening on (\\S+)\n")));

            assertThat(printed.lines()).containsExactly("Apples left: 4", "4");
        }
    }
}

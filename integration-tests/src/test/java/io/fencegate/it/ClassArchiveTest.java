package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.Child;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The launcher's class-data archive makes commands quicker, and changes nothing else. */
@Tag("slow")
class ClassArchiveTest extends Shell {
    private String output(String script) {
        Child command = shell("export XDG_CACHE_HOME=$PWD/cache; " + script);
        assertThat(command.exitCode()).as(command.err()).isZero();
        return command.out();
    }

    @Test
    void theFirstCommandMakesItUnseenAndOneThatDoesNotFitIsPassedOver() {
        store.write("a", "content");
        assertThat(output("fencegate get a; ls -A")).as("with no folder for it").isEqualTo("content");

        assertThat(output("mkdir cache; echo piped | fencegate put b 2>&1; fencegate get b"))
                .isEqualTo("piped\n");

        assertThat(api.get("/v1/files").json().findValuesAsText("path")).containsExactly("a", "b");
        assertThat(output("cd cache/fencegate/*; ls -A; stat -c %a .")).isEqualTo("classes.jsa\n700\n");
        assertThat(output("JAVA_OPTS=-Xlog:class+load:file=loaded fencegate get a b; grep 'client.GetCommand ' loaded"))
                .contains("shared objects file");
        assertThat(output("JAVA_OPTS=-Xbootclasspath/a:$PWD/cache fencegate get a"))
                .isEqualTo("content");
        assertThat(output(
                        "cd cache/fencegate/*; rm -f classes.jsa; yes | head -c 99999 > classes.jsa; fencegate get a"))
                .isEqualTo("content");
    }
}

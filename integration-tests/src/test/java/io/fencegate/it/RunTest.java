package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.testing.Child;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing that {@code run} started works on without the lease, and only a success is kept. */
@Tag("slow")
class RunTest extends Shell {
    private static final String UNTIL_TOLD = "while [ ! -e go ]; do sleep 0.1; done";

    @ParameterizedTest
    @CsvSource({"TERM,143", "HUP,129"})
    void afterASignalAllOfTheJobIsStoppedBeforeTheLockIsFreed(String signal, int code) {
        // Tests that run under nohup would otherwise pass on an ignored SIGHUP.
        Child run = shell(
                "exec env --default-signal fencegate run --lock x --keep-for 1h --grace 300ms -- sh -c '(trap \"\" TERM; while :; do sleep 0.1; done) & echo child $!; wait'");
        String child = run.awaitOutput("child (\\d+)\n");

        run.signal(signal);

        await().until(() -> leases().isEmpty());
        assertThat(isRunning(child)).isFalse();
        assertThat(run.exitCode()).isEqualTo(code);
    }

    @Test
    void theLeaseIsHeldWhileAChildLivesEvenOneThatHides() throws IOException {
        Child run = shell("exec fencegate run --lock x -- sh -c 'env -i setsid sh -c \"" + UNTIL_TOLD + "\" & exit 3'");

        run.awaitOutput("The lock is held until");
        assertThat(leases()).hasSize(1);
        Files.createFile(folder.resolve("go"));

        assertThat(run.exitCode()).isEqualTo(3);
        assertThat(leases()).isEmpty();
    }

    @Test
    void aSignalStopsWhatIsLeftBehindAndIsNoSuccess() {
        Child run = shell("exec fencegate run --lock x --keep-for 1h -- sh -c 'sleep 300 & echo child $!'");
        String child = run.awaitOutput("child (\\d+)\n");
        run.awaitOutput("The lock is held until");

        run.signal("TERM");

        assertThat(run.exitCode()).isEqualTo(143);
        assertThat(isRunning(child)).isFalse();
        assertThat(leases()).isEmpty();
    }

    @Test
    void aDaemonCanBeLeftRunningOnPurpose() throws IOException {
        String daemon = shell("fencegate run --lock x --leave-running -- sh -c '(" + UNTIL_TOLD + ") & echo $!'")
                .succeed()
                .strip();

        assertThat(isRunning(daemon)).isTrue();
        assertThat(leases()).isEmpty();
        Files.createFile(folder.resolve("go"));
        await().until(() -> !isRunning(daemon));
    }

    @Test
    void aFailedJobCanBeRetriedAndASuccessKeepsOnlyItsFirstName() {
        String run = "fencegate run --lock job --lock output --keep-for 20h -- ";
        failing(1, run + "false");

        shell(run + "true; echo corrected | fencegate put --wait 0 output").succeed();

        assertThat(failing(75, run + "true")).contains("job has run already", "19h");
    }

    @Test
    void theJobSeesTheCallersVariablesWhateverTheirNames() {
        Child run = shell(
                "build=1 root=2 java=3 target=4 fencegate run --lock x -- sh -c 'echo $build $root $java $target'");

        assertThat(run.succeed()).isEqualTo("1 2 3 4\n");
    }

    @Test
    void aRunInsideARunCanWriteTheFilesOfBoth() {
        shell(
                        "fencegate run --lock outer/ -- fencegate run --lock inner -- sh -ec 'echo 1 | fencegate put outer/a; fencegate get outer/a | fencegate append inner'")
                .succeed();

        assertThat(store.text("inner")).contains("1\n");
    }
}

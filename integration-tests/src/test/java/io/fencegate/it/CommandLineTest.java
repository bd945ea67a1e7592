package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.server.FencegateServer;
import io.fencegate.server.Settings;
import io.fencegate.testing.Api;
import io.fencegate.testing.Certificates;
import io.fencegate.testing.Child;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The client commands, through {@code ./fencegate} and a shell. */
@Tag("slow")
class CommandLineTest extends Shell {

    @Test
    void runPassesArgumentsInputAndTheExitCodeThrough() {
        Child run = shell("""
                printf 'in\\0put' | LC_ALL=C fencegate run --lock a --lock b/ sh -c \
                  'printf "[%s]" "$@" "$LC_ALL" "${FENCEGATE_TOKEN#$FENCEGATE_TOKEN_NUMBER.*}" >&2; cat; exit 42' - --ttl '' 'a  b' '@x' '$y' é --""");

        assertThat(run.exitCode()).isEqualTo(42);
        assertThat(run.out()).isEqualTo("in\0put");
        assertThat(run.err()).matches("\\Q[--ttl][][a  b][@x][$y][é][--][C]\\E\\[[\\w-]+]");
        assertThat(leases()).isEmpty();
    }

    @Test
    void runTellsABusyLockFromAMissingCommand() {
        assertThat(shell("fencegate run --lock job --keep-for 1h -- no-such-command")
                        .exitCode())
                .isEqualTo(127);
        shell("fencegate run --lock job --keep-for 1h -- true").succeed();

        Child second = shell("fencegate run --lock job -- echo ran");
        assertThat(second.exitCode()).isEqualTo(75);
        assertThat(second.out()).isEmpty();
    }

    @Test
    void runPassesASignalOnAndKeepsTheLeaseWhileTheJobCleansUp() {
        Child run = shell(
                "exec fencegate run --lock x -- sh -c 'trap \"echo cleaned | fencegate put x; exit 3\" TERM; echo ready; while :; do sleep 0.1; done'");
        run.awaitOutput("ready");

        run.signal("TERM");

        assertThat(run.exitCode()).isEqualTo(3);
        assertThat(store.text("x")).contains("cleaned\n");
        assertThat(leases()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJobOutlivesNeitherItsLeaseNorItsWrapper(boolean killWrapper) {
        Child run = shell(
                "exec fencegate run --lock x --ttl 6s --grace 200ms -- sh -c 'trap \"\" TERM; (sleep 300 & echo orphan $!); sleep 300 & echo child $!; wait'");
        List<String> pids = List.of(run.awaitOutput("orphan (\\d+)\n"), run.awaitOutput("child (\\d+)\n"));
        assertThat(pids).allMatch(Shell::isRunning);

        if (killWrapper) {
            run.signal("KILL");
        } else {
            api.post("/v1/leases/revoke", "{'number':" + leases().get(0).get("number") + "}")
                    .expect(204);
            assertThat(run.exitCode()).isEqualTo(76);
        }

        await().until(() -> pids.stream().noneMatch(Shell::isRunning));
    }

    @Test
    void filesAndFoldersGoUpAndDown() {
        String out = shell("""
                mkdir -p 'in/sub dir'; head -c 300000 /dev/urandom > 'in/sub dir/é+%.bin'; : > in/empty
                fencegate put -r up in
                fencegate get -r up out
                diff -r in out
                fencegate rm up/empty
                fencegate ls up/ --json | jq -c '.files[] | [.path, .size]'
                fencegate get up/empty || echo "absent $?"
                """).succeed();

        assertThat(out.lines()).containsExactly("[\"up/sub dir/é+%.bin\",300000]", "absent 1");
    }

    @Test
    void editsGoThroughAFilterOrTheGateway() {
        store.write("n.json", "{\"n\": 1}");

        String out = shell("""
                fencegate edit n.json -- jq -c '.n += 1'
                fencegate edit n.json -- sh -c 'echo partial; exit 9' || echo "filter $?"
                fencegate run --lock n.json -- fencegate increment n.json /n -0.5
                fencegate patch n.json '{"m": true}'
                echo line | fencegate append log
                """).succeed();

        assertThat(out.lines()).containsExactly("filter 9", "{\"n\":1.5}", "{\"n\":1.5,\"m\":true}");
        assertThat(store.text("log")).contains("line\n");
    }

    @Test
    void anOperatorFindsOutWhoHoldsAPathAndWhyAWriteWasRefused() {
        String clientA = api.lock("t/x");
        api.revoke(clientA);
        String clientB = api.post("/v1/leases", "{'names':['t/'],'owner':'B','ttlMs':600000}")
                .json()
                .get("token")
                .asText();
        api.read("t/x", clientB);
        api.put("t/x", clientA, "late").expect(409);
        var unused = api.start("POST", "/v1/leases", "{\"names\":[\"t/x\"],\"owner\":\"C\",\"waitMs\":60000}");

        String out = shell("fencegate explain t/x; fencegate locks; fencegate revoke " + Api.number(clientB)
                        + "; fencegate completion | head -1")
                .succeed();

        assertThat(out)
                .containsSubsequence(
                        "Holder:",
                        "of B on [t/]",
                        "Waiters: C",
                        "Fence:   " + Api.number(clientB),
                        "Changed: none",
                        "write-refused " + Api.number(clientA) + " of anonymous: stale-token, fence "
                                + Api.number(clientB) + " of B",
                        "held",
                        "waiting",
                        "#!/usr/bin/env bash");
        assertThat(api.release(clientB).outcome()).isEqualTo("409 lease-ended");
    }

    @Test
    void aSlowTransferShowsProgressOnATerminalOnly() {
        // More than a pipe holds, so the pause begins only once the command is reading.
        String slowPut = "(head -c 200000 /dev/zero; sleep 1; echo b) | fencegate put slow";
        Child piped = shell(slowPut);
        piped.succeed();

        assertThat(piped.err()).isEmpty();
        assertThat(shell("python3 -c 'import pty,sys; pty.spawn([\"sh\", \"-c\", sys.argv[1]])' '" + slowPut
                                + "' </dev/null")
                        .succeed())
                .contains("MB/s");
    }

    @Test
    void aClientCommandLoadsNoServerClass() {
        String loaded =
                shell("echo x | JAVA_OPTS=-verbose:class fencegate put x").succeed();

        assertThat(loaded.lines().filter(line -> line.contains("io.fencegate.client.Lease ")))
                .isNotEmpty();
        assertThat(
                        loaded.lines()
                                .filter(
                                        line -> line.matches(
                                                ".*] (io.fencegate.(server|gateway|locks|storage|web|v1)|org.eclipse|org.apache|software.amazon|redis).*")))
                .isEmpty();
    }

    @Test
    void messagesUseTheCommandsOwnWords() {
        api.post("/v1/leases", "{'names':['busy'],'owner':'B','ttlMs':72000000}")
                .expect(201);
        Certificates pem = Certificates.forAddress("127.0.0.1");

        assertThat(failing(75, "fencegate run --lock busy -- true"))
                .contains("busy is locked by 'B', for 19h", "--wait")
                .doesNotContain("Ms", " ms");
        assertThat(failing(1, "fencegate put a absent.txt")).isEqualTo("fencegate: absent.txt: no such file\n");
        assertThat(failing(1, "fencegate lock-service --locks redis://")).contains("redis://[user:password@]host:port");
        assertThat(failing(2, "fencegate patch a \"$(printf '{\"M\\374ller\":1}')\""))
                .contains("ller", "not UTF-8");
        assertThat(shell("fencegate run --lock a -- printf %s \uFFFD").succeed())
                .isEqualTo("\uFFFD");
        try (FencegateServer secure = FencegateServer.start(
                new Settings().listen("127.0.0.1:0").locks("memory").tls(pem.certificate(), pem.key()))) {
            assertThat(failing(69, "fencegate locks --url " + secure.uri())).contains("not trusted", "--ca-file");
        }
    }

    @Test
    void aReaderThatHasEnoughIsNoErrorAndAFullOutputIs() {
        IntStream.range(0, 600).forEach(i -> store.write("x".repeat(200) + i, ""));
        store.write("large", "x".repeat(1 << 20));

        assertThat(failing(0, "set -o pipefail; fencegate ls | head -1")).isEmpty();
        assertThat(failing(141, "set -o pipefail; fencegate get large | head -c1"))
                .isEmpty();
        assertThat(failing(1, "fencegate ls > /dev/full")).contains("No space left");
    }
}

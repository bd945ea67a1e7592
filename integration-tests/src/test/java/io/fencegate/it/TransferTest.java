package io.fencegate.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.server.FencegateServer;
import io.fencegate.server.Settings;
import io.fencegate.testing.Api;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Exit 0 means that all of it was done. */
@Tag("slow")
class TransferTest extends Shell {
    private List<String> files() {
        return api.get("/v1/files").json().findValuesAsText("path");
    }

    @Test
    void anEmptyResultIsStoredOnlyOnRequestAndTheReadmesEditWorks() throws IOException {
        store.write("s.json", "{\"a\":1}");
        String example = Files.readAllLines(Scratch.checkout().resolve("README.md")).stream()
                .filter(line -> line.startsWith("./fencegate edit"))
                .findFirst()
                .orElseThrow()
                .substring(2);

        assertThat(failing(1, "fencegate edit s.json -- jq 'select(.b)'")).contains("--allow-empty");
        assertThat(store.text("s.json")).contains("{\"a\":1}");
        shell("fencegate edit --allow-empty s.json -- true\n" + example + "\n" + example)
                .succeed();

        assertThat(store.text("s.json")).contains("");
        assertThat(store.text("stock.json")).contains("{\n  \"apples\": 2\n}\n");
    }

    @Test
    void aProducersOutputIsStoredOnlyIfItSucceeds() {
        shell(
                        "echo first > ./-f; fencegate put -- a -f; fencegate put b -- sh -c 'echo $0; (sleep 0.3; echo late) &' --flag")
                .succeed();

        assertThat(failing(7, "fencegate put a -- sh -c 'echo partial; exit 7'"))
                .contains("Nothing was written");

        assertThat(store.text("a")).contains("first\n");
        assertThat(store.text("b")).contains("--flag\nlate\n");
    }

    @Test
    void aFolderUploadGoesOnPastBadNamesAndNamesEach() {
        String errors = failing(1, """
                mkdir -p in/real other; cd in; ln -s ../other linked; echo x > a; echo x > real/z
                for name in 'M\\374ller.txt' 'M\\366ller.txt' 'new\\nline'; do echo x > "$(printf "$name")"; done
                fencegate put -r up .""");

        assertThat(errors)
                .hasLineCount(4)
                .contains("M%FCller.txt", "M%F6ller.txt", "new line", "linked': it is a link to a folder");
        assertThat(files()).containsExactly("up/a", "up/real/z");
    }

    @Test
    void anInterruptedFolderUploadNamesWhatItDidNotStore() {
        try (FaultProxy proxy = new FaultProxy(server.uri())) {
            FaultProxy.Hold second = proxy.hold(request -> request.startsWith("HEAD /v1/files/up/b"));
            Child put = shell("mkdir in; touch in/a in/b in/c; exec fencegate put --url " + proxy.http() + " -r up in");
            second.caught().join();
            await().until(() ->
                    store.text("up/a").isPresent() && store.text("up/c").isPresent());

            put.signal("TERM");

            assertThat(put.exitCode()).isEqualTo(143);
            assertThat(put.err()).contains("in/b'");
            assertThat(store.text("up/b")).isEmpty();
            assertThat(leases()).isEmpty();
        }
    }

    @Test
    void aFolderDownloadGoesOnPastWhatItCannotGet() {
        List.of("d/a", "d/tab\there", "d/z").forEach(path -> store.write(path, "x"));

        assertThat(failing(1, "touch \"$(printf '" + store.location() + "/d/M\\374ller')\"; fencegate get -r d out"))
                .hasLineCount(2)
                .contains("ller", "tab here");

        assertThat(folder.resolve("out").toFile().list()).containsExactlyInAnyOrder("a", "z");
    }

    @Test
    void aDownloadJoinsAnOpenLogAndASlashMeansAFolder() {
        store.write("a", "body\n");

        shell("""
                echo old > job.log
                { echo head; fencegate get a /dev/stdout; fencegate get a /dev/fd/3 3>&1; echo tail; } >> job.log
                fencegate get a new/dir/""").succeed();

        assertThat(folder.resolve("job.log")).hasContent("old\nhead\nbody\nbody\ntail\n");
        assertThat(folder.resolve("new/dir/a")).hasContent("body\n");
    }

    @Test
    void aRootMovesToAnotherKindOfStoreWithItsAttributes() {
        String[] headers = {
            "Content-Type",
            "text/csv",
            "Content-Encoding",
            "gzip",
            "Cache-Control",
            "no-store",
            "Fencegate-Meta-Team",
            "HR"
        };
        api.put("d/a", api.lock("d/"), "bytes", headers).expect(201);
        DirectStore bucket = DirectStore.Kind.S3.fresh();
        try (FencegateServer target = FencegateServer.start(new Settings()
                .listen("127.0.0.1:0")
                .storage(bucket.location())
                .s3Endpoint(bucket.server())
                .locks("memory"))) {
            shell("fencegate get -r --attributes saved.jsonl '' copy; fencegate put --url " + target.uri()
                            + " -r --attributes saved.jsonl '' copy")
                    .succeed();

            Api.Answer moved = new Api(target.uri()).get(Api.file("d/a"));
            assertThat(moved.text()).isEqualTo("bytes");
            for (int i = 0; i < headers.length; i += 2) {
                assertThat(moved.header(headers[i])).isEqualTo(headers[i + 1]);
            }
        }
    }

    @Test
    void rmSaysWhenItDeletesNothingAndTakesAFolderWithR() {
        List.of("d/a", "d/e/b", "d-other").forEach(path -> store.write(path, "x"));

        for (String path : List.of("d", "d/", "'d/*'")) {
            assertThat(failing(1, "fencegate rm " + path)).contains("Nothing was deleted", "-r");
        }
        assertThat(failing(0, "fencegate rm absent")).contains("nothing to delete");
        assertThat(files()).hasSize(3);
        shell("fencegate rm -r d").succeed();

        assertThat(files()).containsExactly("d-other");
    }
}

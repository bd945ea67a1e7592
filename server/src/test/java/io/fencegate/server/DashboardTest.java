package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.common.AuthFile;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.internal.Json;
import io.fencegate.testing.Api;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class DashboardTest extends ServerTestBase {
    private static final String MARKUP = "<img src=x onerror=\"document.title='hacked'\"><b>";
    private static Browser browser;

    @BeforeAll
    static void startBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void stopBrowser() {
        browser.close();
    }

    private CompletableFuture<String> lock(String owner, long ttlMs, String... names) {
        String body =
                Json.text(new LeaseRequests.Acquire(List.of(names), ttlMs, 60_000L, null, owner, null, null, null));
        return api.start("POST", "/v1/leases", body)
                .thenApply(answer -> answer.json().path("token").asText());
    }

    private static void awaitText(String selector, String... parts) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(browser.text(selector)).contains(parts));
    }

    /** Its screenshot, target/dashboard.png, is the one in the README. */
    @Test
    void itShowsLeasesQueuesRefusalsAndHealthAndCanRevoke() throws IOException {
        String paused = lock("etl@worker-3:811", 100, "stock.json").join();
        String next = lock("etl@worker-1:402", 45_000, "stock.json").join();
        api.put("stock.json", next, "{}").expect(201);
        api.put("stock.json", paused, "late").expect(409);
        lock("compactor@spark-7:96", 300_000, "tables/orders/").join();
        api.post(
                "/v1/leases/release",
                "{'keepForMs':72000000}",
                Api.TOKEN,
                lock("cron@host-2:5120", 30_000, "jobs/nightly").join());
        CompletableFuture<String> waiter = lock("ingest@worker-5:77", 30_000, "tables/orders/manifest.json");

        browser.open(server.uri());
        awaitText("#leases", "tables/orders/", "compactor@spark-7:96", "released, kept for");
        awaitText("#waiters", "ingest@worker-5:77");
        awaitText("li.write-refused", Api.number(paused) + " refused: stale-token, fence " + Api.number(next));
        awaitText("#health", "locks up", "storage up");
        browser.screenshot(Path.of("target/dashboard.png"));

        browser.type("#filter", "tables/orders/manifest.json");
        await().until(() -> browser.text("#leases .name").equals("tables/orders/"));
        browser.click("button.revoke");
        browser.confirm();
        assertThat(waiter).succeedsWithin(Duration.ofSeconds(20));
    }

    @Test
    void markupInNamesAndFilesStaysText() {
        String token = lock(MARKUP, 60_000, MARKUP, "page.html").join();
        var unused = lock(MARKUP, 60_000, MARKUP);
        api.put(
                "page.html",
                token,
                "<title>plain</title><script>document.title='hacked'</script>",
                "Content-Type",
                "text/html");

        browser.open(server.uri());
        Stream.of("#leases", "#waiters", "#timelines").forEach(part -> awaitText(part, MARKUP));
        assertThat(browser.evaluate("document.title + document.querySelectorAll('img, b').length"))
                .isEqualTo("Fencegate0");

        browser.open(server.uri() + Api.file("page.html"));
        assertThat(browser.evaluate("document.title")).isEqualTo("plain");
    }

    @Test
    void withKeysItAsksForOne() {
        Path authFile = Scratch.folder().resolve("auth.json");
        String key = AuthFile.addKey(authFile, "viewer", "read", List.of(), null);
        try (FencegateServer guarded = FencegateServer.start(
                new Settings().listen("127.0.0.1:0").locks("memory").authFile(authFile))) {
            browser.open(guarded.uri());
            awaitText("#notice", "needs an API key");

            browser.type("#key", key + "\n");

            awaitText("#leases", "No leases");
        }
    }
}

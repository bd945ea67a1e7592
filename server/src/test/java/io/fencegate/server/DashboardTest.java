package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.common.AuthFile;
import io.fencegate.internal.Threads;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.internal.Json;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Redis;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Year;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The dashboard in a real browser. Its screenshots are in {@code target/dashboard/}; the README's is {@code path-light.png}. */
@Tag("slow")
class DashboardTest {
    private static final String MARKUP = "<img src=x onerror=\"document.title='hacked'\"><b> ?#%41+";

    private static Browser browser;

    private final DirectStore store = DirectStore.Kind.LOCAL.fresh();
    private final Path authFile = Scratch.folder().resolve("auth.json");
    private final AtomicBoolean churning = new AtomicBoolean(true);
    private CompletableFuture<Void> churn = CompletableFuture.completedFuture(null);
    private String[] key = {};
    private FencegateServer server;
    private Api api;

    @BeforeAll
    static void startBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void stopBrowser() {
        browser.close();
    }

    @AfterEach
    void noScriptHasFailed() {
        churning.set(false);
        churn.join();
        browser.pointAt(List.of(1, 1));
        browser.open("about:blank");
        server.close();
        assertThat(browser.errors()).isEmpty();
    }

    private void serve(Settings settings) {
        server = FencegateServer.start(settings);
        api = new Api(server.uri());
        browser.emulate(1180, 860, "light");
    }

    private Settings on(String locks) {
        return EachStore.settings(store)
                .locks(locks.equals("redis") ? Redis.url() : locks)
                .namespace(Scratch.unique("ns"));
    }

    private void open(String view) {
        browser.open(server.uri() + "/#/" + view);
    }

    private String[] with(String token) {
        return Stream.concat(Stream.of(key), Stream.of(Api.TOKEN, token)).toArray(String[]::new);
    }

    private CompletableFuture<String> ask(String owner, long ttlMs, String... names) {
        String body =
                Json.text(new LeaseRequests.Acquire(List.of(names), ttlMs, 80_000L, null, owner, null, null, null));
        return api.start("POST", "/v1/leases", body, key)
                .thenApply(answer -> answer.json().path("token").asText());
    }

    private String lock(String owner, String... names) {
        return ask(owner, 600_000, names).join();
    }

    private CompletableFuture<String> queue(String owner, String... names) {
        CompletableFuture<String> waiter = ask(owner, 600_000, names);
        await().until(() -> api.get("/v1/queue", key).text().contains(Json.text(owner)));
        return waiter;
    }

    private void release(String token) {
        api.post("/v1/leases/release", "", with(token)).expect(204);
    }

    private void write(String path, String token, int status) {
        api.send("PUT", Api.file(path), "{\"apples\": 7}", with(token)).expect(status);
    }

    /** A writes and pauses past its lease, B takes over and writes, and A wakes and is refused. Gives B's token. */
    private String refuseALateWrite(String path) {
        String paused = lock("etl@worker-3:811", path);
        write(path, paused, 201);
        CompletableFuture<String> next = queue("etl@worker-1:402", path);
        api.post("/v1/leases/renew", "{'ttlMs':300}", with(paused)).expect(200);
        write(path, next.join(), 200);
        write(path, paused, 409);
        return next.join();
    }

    /** Leases come and go under names that sort before all others. */
    private void startChurn() {
        churn = CompletableFuture.runAsync(
                () -> {
                    for (int i = 0; churning.get(); i++) {
                        ask("busy-" + i, 300 + i % 7 * 200L, "busy/" + i % 50).join();
                        Threads.sleep(Duration.ofMillis(i % 20 < 10 ? 40 : 200));
                    }
                },
                task -> new Thread(task).start());
    }

    private static void screenshot(String name) throws IOException {
        browser.screenshot(Files.createDirectories(Path.of("target/dashboard")).resolve(name + ".png"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "redis"})
    void itTellsTheStoryOfARefusedWriteOnAnyScreen(String locks) throws IOException {
        key = new String[] {"Authorization", "Bearer " + AuthFile.addKey(authFile, "etl", "admin", List.of(), null)};
        serve(on(locks).authFile(authFile));
        api.post("/v1/leases/release", "{'keepForMs':72000000}", with(lock("cron@host-2:5120", "jobs/nightly")));
        String earlier = lock("import@worker-7:23", "shop/");
        write("shop/prices.json", earlier, 201);
        release(earlier);
        lock("compactor@spark-7:96", "tables/orders/");
        String holder = refuseALateWrite("shop/stock.json");
        CompletableFuture<String> waiter = queue("report@worker-5:77", "shop/stock.json");

        open("");
        browser.awaitText("#sign-in", "needs an API key");
        browser.type("#key", key[1].substring("Bearer ".length()) + "\n");
        browser.awaitText(".tiles", "3\nleases", "1\nwaiting", "1\nrefused in 15 min", "1\nwaited in 15 min");
        browser.awaitText("#health", "locks up", "storage up");
        browser.awaitText(
                "#incidents",
                "Refused a write of etl@worker-3:811: its token was stale, and etl@worker-1:402 had taken over.",
                "let its lease expire");
        assertThat(browser.text("#longest .owner")).isEqualTo("compactor@spark-7:96\netl@worker-1:402");
        assertThat(browser.text("#contended td")).startsWith("shop/stock.json\n1\n1\n");
        screenshot("overview-light");

        open("path/shop/stock.json");
        browser.awaitText(
                ".cards",
                "Holder\netl@worker-1:402",
                "1 waiter",
                "Fence\netl@worker-1:402",
                "Last writer\netl@worker-1:402\nwrite",
                "key etl");
        browser.awaitText("#queue", "etl@worker-1:402 holds shop/stock.json");
        browser.awaitCount(".timeline .write", 2);
        assertThat(browser.evaluate(
                        "[...document.querySelectorAll('.timeline .owner')].map(lane => lane.textContent).join(' ')"))
                .isEqualTo("import@worker-7:23 etl@worker-3:811 etl@worker-1:402 report@worker-5:77");
        assertThat(
                        browser.evaluate(
                                "['.lease.open', 'circle.join', '.lease.lost', 'svg.refusal circle'].map(part => document.querySelector('.timeline ' + part).getBoundingClientRect()).map(box => Math.round(box.y + box.height / 2)).join(' ')"))
                .as("the refusal is in the lost lease's lane, and joined to the open one")
                .matches("(\\d+) \\1 (\\d+) \\2");
        assertThat(browser.text("main"))
                .contains(Year.now(ZoneId.systemDefault()).toString())
                .doesNotContainPattern("\\d{16}");
        screenshot("path-light");
        browser.click("#numbers");
        browser.awaitText("#holder", "#" + Api.number(holder));
        browser.emulate(1180, 1700, "dark");
        screenshot("path-dark");
        assertThat(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
                .isEqualTo("rgb(15, 19, 26)");
        browser.click("#numbers");

        browser.emulate(390, 1900, "light");
        for (String view : List.of("", "files/shop/", "path/shop/", "path/shop/stock.json")) {
            open(view);
            await().until(() ->
                    browser.count("main tr") > 0 && !browser.text("main").contains("Loading"));
            assertThat(browser.evaluate("document.documentElement.scrollWidth")).isEqualTo("390");
            assertThat(
                            browser.evaluate(
                                    "[...document.querySelectorAll('tr')].some(row => [...row.cells].map(cell => cell.getBoundingClientRect()).some((a, i, all) => all.slice(0, i).some(b => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1)))"))
                    .as("cells overlap")
                    .isEqualTo("false");
            screenshot("phone-" + view.replace('/', '-'));
        }
        browser.click("button.revoke");
        browser.awaitText("dialog", "etl@worker-1:402", "shop/stock.json", "can still land");
        screenshot("phone-revoke");
        browser.click("dialog .danger");
        assertThat(waiter).succeedsWithin(Duration.ofSeconds(60));
        browser.awaitText("#holder", "report@worker-5:77");
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "redis"})
    void whileLeasesComeAndGoAClickTheFocusAndASelectionStayWhereTheyAre(String locks) {
        serve(on(locks));
        String steady = lock("steady", "steady/name");
        startChurn();
        browser.emulate(1180, 1500, "light");
        open("leases");
        browser.awaitText("#leases", "steady/name", "busy/");
        String row = "[data-key=\"" + Api.number(steady) + "\"] ";

        // The row can move between the look and the pointing, but not once the pointer is on it.
        await().until(() -> {
            browser.pointAt(browser.middleOf(row + "button"));
            return browser.count(row + "button:hover") == 1;
        });
        List<Integer> place = browser.middleOf(row + "button");
        String rows = browser.text("#leases .name");
        Threads.sleep(Duration.ofMillis(1500));
        assertThat(browser.text("#leases .name")).isEqualTo(rows);
        assertThat(browser.middleOf(row + "button")).isEqualTo(place);
        browser.clickThere();
        browser.awaitText("dialog li", "steady/name");
        browser.pointAt(List.of(1, 1));
        browser.press(Browser.ESCAPE);

        browser.evaluate("document.querySelector('" + row + "a').focus()");
        browser.press(Browser.TAB);
        browser.evaluate("getSelection().selectAllChildren(document.querySelector('" + row + ".owner'))");
        release(steady);
        browser.awaitText(row, "no longer listed");
        String later = browser.text("#leases .name");
        await().until(() -> !browser.text("#leases .name").equals(later));
        assertThat(browser.evaluate("getSelection() + ', ' + document.activeElement.ariaLabel"))
                .isEqualTo("steady, Revoke steady/name");
        browser.press(Browser.ENTER);
        browser.awaitText("dialog", "steady/name", "has ended already");
    }

    @Test
    void eachViewHasAnAddressAndAnyPartOfANameIsFound() {
        serve(on("memory"));
        write("tables/orders/part 1+%.csv", lock("compactor", "tables/orders/"), 201);
        release(lock("gone", "old/reorders"));
        open("");
        browser.awaitText("#longest", "compactor");

        browser.press("/");
        for (String typed : List.of("RDER", "tables/orders", "tables/orders/ ")) {
            browser.evaluate("document.activeElement.value = ''");
            browser.type("#search", typed + "\n");
            browser.awaitText("h1", "with " + typed.strip());
            browser.awaitText("#leases", "compactor");
            if (typed.equals("RDER")) {
                browser.awaitText("#recent", "old/reorders");
            }
        }
        browser.awaitText("#files", "part 1+%.csv");
        browser.click("#files a.path");
        browser.awaitText("#writer", "compactor");
        browser.reload();
        browser.awaitText("h1", "tables/orders/part 1+%.csv");
        browser.awaitText("#holder", "compactor");
        browser.back();
        browser.awaitText("h1", "with tables/orders/");

        open("path/tables/orders");
        browser.awaitText("#hint", "tables/orders/");
        open("files");
        browser.awaitText("#files", "tables/");
        browser.click("#files a.files");
        browser.awaitText("#files", "orders/");
        open("path/tables//orders");
        browser.awaitText("main .problem", "empty segment");
        assertThat(browser.count("main tr")).isZero();
    }

    @Test
    void aRefusalOutlastsAHundredLeasesAndLongListsHavePages() {
        serve(on("redis"));
        release(refuseALateWrite("x"));
        IntStream.range(0, 100).forEach(i -> release(lock("later", "x")));
        IntStream.range(0, 1500).forEach(i -> lock("bulk", "bulk/%04d".formatted(i)));
        lock("holder", "a");
        var unused = List.of(queue("first", "a"), queue("second", "a"), queue("both", "a", "b"));

        open("path/x");
        browser.awaitText("#refusal", "etl@worker-3:811", "etl@worker-1:402 had taken over");
        browser.awaitCount("#events tbody tr", 25);
        assertThat(browser.count(".timeline svg.refusal")).isZero();
        browser.click("#refusal .more");
        browser.awaitCount(".timeline line.join", 1);
        browser.awaitText("#events", "etl@worker-3:811 got a lease");

        for (String view : List.of("queue", "path/a", "path/b", "search/b")) {
            open(view);
            browser.awaitText("#queue tbody tr:last-child", "both\t3\t", "holder holds a", "second waits ahead for a");
        }
        open("leases");
        browser.awaitText("#leases", "1,501 leases in all", "bulk/0023");
        browser.click("#leases a[rel=next]");
        browser.awaitText("#leases", "bulk/0024", "First page");
        assertThat(browser.evaluate("document.activeElement.textContent")).isEqualTo("Next page");
        assertThat(browser.count("#leases tbody tr")).isEqualTo(25);
    }

    @Test
    void aKeyIsNamedAndNothingThatItSawOutlastsIt() {
        String admin = AuthFile.addKey(authFile, "root", "admin", List.of(), null);
        String reader = AuthFile.addKey(authFile, "viewer", "read", List.of("team/"), null);
        key = new String[] {"Authorization", "Bearer " + admin};
        serve(on("memory").authFile(authFile));
        lock("one", "team/a");
        lock("other", "secret/a");
        open("leases");
        browser.awaitText("#sign-in", "needs an API key");

        browser.type("#key", "fg_wrong\n");
        browser.awaitText("#sign-in .problem", "does not know this key");
        browser.type("#key", "fg_wröng\n");
        browser.awaitText("#sign-in .problem", "a character that no API key has");
        browser.type("#key", " “" + admin + "” \n");
        browser.awaitText("#viewer", "root, admin");
        browser.awaitCount("button.revoke", 2);

        browser.click("#sign-out");
        assertThat(browser.text("body")).doesNotContain("secret");
        browser.type("#key", reader + "\n");
        browser.awaitText("#viewer", "viewer, read in team/");
        browser.reload();
        browser.awaitText("#leases", "team/a");
        assertThat(browser.text("main")).doesNotContain("secret", "Revoke");

        AuthFile.removeKey(authFile, "viewer");
        browser.awaitText("#sign-in .problem", "withdrawn");
        assertThat(browser.text("body")).doesNotContain("team/a");
    }

    @Test
    void anEmptyAHungAndAnUnreachableServerAreExplained() {
        serve(on("memory"));
        try (FaultProxy proxy = new FaultProxy(server.uri())) {
            browser.open(proxy.http());
            browser.awaitText("#first-command", "fencegate run --url " + proxy.http());
            String token = lock("holder", "x");
            browser.awaitText("#longest", "holder");

            proxy.answer("POST /v1/leases/revoke", 503, "<h1>Bad gateway</h1>", "Content-Type: text/html");
            browser.click("button.revoke");
            browser.click("dialog .danger");
            browser.awaitText("dialog .problem", "may not have been revoked", "status 503");
            browser.click("dialog .cancel");
            browser.pointAt(List.of(1, 1));
            api.post("/v1/leases/check", "", with(token)).expect(200);

            proxy.hang();
            browser.awaitText("#freshness", "Last updated");
            browser.awaitText("#outage", "did not answer within 8 s", "last updated");
            browser.awaitText(".outdated #longest", "holder");
            proxy.resume();
            browser.awaitCount("#outage", 0);
        }
    }

    @Test
    void aGatewayAndALockServiceThatRunApartEachShowWhatTheyHave() {
        serve(new Settings().listen("127.0.0.1:0").locks("memory"));
        try (FencegateServer gateway = FencegateServer.start(new Settings()
                .listen("127.0.0.1:0")
                .storage(store.location())
                .lockService(List.of(server.uri()), null, null))) {
            new Api(gateway.uri()).put("x", lock("holder", "x"), "x").expect(201);

            open("path/x");
            browser.awaitText("main", "Holder\nholder", "Files are on the dashboard of a gateway");
            browser.open(gateway.uri() + "/#/path/x");
            browser.awaitText("main", "Last writer\nholder", "Leases are on the dashboard of the lock service");
        }
    }

    @Test
    void markupInNamesAndFilesStaysText() {
        serve(on("memory"));
        String token = lock(MARKUP, MARKUP, "page.html");
        var unused = queue(MARKUP, MARKUP);
        write(MARKUP, token, 201);
        api.put(MARKUP, token, "", "If-None-Match", "*").expect(412);
        api.put(
                "page.html",
                token,
                "<title>plain</title><script>document.title='hacked'</script>",
                "Content-Type",
                "text/html");

        for (String view : List.of("", "leases", "queue", "events", "search/img", "files")) {
            open(view);
            browser.awaitText("main", MARKUP);
            assertThat(browser.count("main img, main b")).isZero();
        }
        browser.click("#files a");
        Stream.of("h1", "#holder", "#history", "#refusal", "#queue").forEach(part -> browser.awaitText(part, MARKUP));
        assertThat(browser.evaluate("document.title + document.querySelectorAll('img, b').length"))
                .isEqualTo(MARKUP + " · Fencegate0");

        browser.open(server.uri() + Api.file("page.html"));
        assertThat(browser.evaluate("document.title")).isEqualTo("plain");
        assertThat(browser.errors()).singleElement().asString().contains("sandboxed");
        Stream.of("/dashboard/../pom.xml", "/dashboard/DashboardFiles.class", "/dashboard/lit/package.json")
                .forEach(other -> api.get(other).expect(404));
    }
}

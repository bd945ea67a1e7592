package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.protocol.internal.Json;
import io.fencegate.testing.Api;
import io.fencegate.testing.Child;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Headless Chromium, through ChromeDriver's WebDriver API. It can resolve no host name, so it stays on loopback. */
final class Browser implements AutoCloseable {
    static final String TAB = "\uE004";
    static final String ENTER = "\uE007";
    static final String ESCAPE = "\uE00C";

    private final Child driver;
    private final Api session;

    Browser() {
        int port = Scratch.port();
        driver = Child.start("chromedriver", "--port=" + port);
        driver.awaitOutput("started successfully");
        List<String> arguments = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1180,860",
                "--user-data-dir=" + Scratch.folder()));
        if (System.getProperty("user.name").equals("root")) {
            arguments.add("--no-sandbox");
        }
        Object capabilities = Map.of(
                "capabilities",
                Map.of(
                        "alwaysMatch",
                        Map.of(
                                "goog:chromeOptions",
                                Map.of("args", arguments),
                                "goog:loggingPrefs",
                                Map.of("browser", "SEVERE"))));
        URI base = URI.create("http://127.0.0.1:" + port + "/session");
        session = new Api(URI.create(base + "/"
                + new Api(base)
                        .send("POST", "", Json.text(capabilities))
                        .expect(200)
                        .json()
                        .at("/value/sessionId")
                        .asText()));
    }

    private JsonNode command(String route, Object body) {
        return session.send("POST", route, Json.text(body)).expect(200).json().get("value");
    }

    private String element(String selector) {
        await().pollDelay(Duration.ZERO).until(() -> count(selector) > 0);
        return "/element/"
                + command("/element", Map.of("using", "css selector", "value", selector))
                        .elements()
                        .next()
                        .asText();
    }

    void open(Object url) {
        command("/url", Map.of("url", url.toString()));
    }

    String evaluate(String expression) {
        return command("/execute/sync", Map.of("script", "return " + expression, "args", List.of()))
                .asText();
    }

    String text(String selector) {
        return evaluate("[...document.querySelectorAll('" + selector + "')].map(node => node.innerText).join('\\n')");
    }

    void type(String selector, String text) {
        command(element(selector) + "/value", Map.of("text", text));
    }

    void click(String selector) {
        command(element(selector) + "/click", Map.of());
    }

    /** The middle of an element, in the window. */
    List<Integer> middleOf(String selector) {
        return Stream.of(evaluate(
                                "(box => Math.round(box.x + box.width / 2) + ' ' + Math.round(box.y + box.height / 2))(document.querySelector('"
                                        + selector + "').getBoundingClientRect())")
                        .split(" ", -1))
                .map(Integer::valueOf)
                .toList();
    }

    void pointAt(List<Integer> place) {
        mouse(Map.of("type", "pointerMove", "x", place.get(0), "y", place.get(1)));
    }

    /** Clicks on whatever is under the pointer now. */
    void clickThere() {
        mouse(Map.of("type", "pointerDown", "button", 0), Map.of("type", "pointerUp", "button", 0));
    }

    private void mouse(Object... steps) {
        command("/actions", Map.of("actions", List.of(Map.of("type", "pointer", "id", "mouse", "actions", steps))));
    }

    void press(String key) {
        command(
                "/actions",
                Map.of(
                        "actions",
                        List.of(Map.of(
                                "type",
                                "key",
                                "id",
                                "keys",
                                "actions",
                                List.of(
                                        Map.of("type", "keyDown", "value", key),
                                        Map.of("type", "keyUp", "value", key))))));
    }

    void back() {
        command("/back", Map.of());
    }

    void reload() {
        command("/refresh", Map.of());
    }

    void emulate(int width, int height, String colorScheme) {
        command(
                "/goog/cdp/execute",
                Map.of(
                        "cmd",
                        "Emulation.setDeviceMetricsOverride",
                        "params",
                        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", width < 500)));
        command(
                "/goog/cdp/execute",
                Map.of(
                        "cmd",
                        "Emulation.setEmulatedMedia",
                        "params",
                        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colorScheme)))));
    }

    /** What scripts have thrown, and what the page's policy has blocked, since the last call. */
    List<String> errors() {
        return command("/se/log", Map.of("type", "browser"))
                .valueStream()
                .filter(entry -> !entry.path("source").asText().equals("network"))
                .map(entry -> entry.get("message").asText())
                .toList();
    }

    void awaitText(String selector, String... parts) {
        await().pollDelay(Duration.ZERO)
                .untilAsserted(() -> assertThat(text(selector)).contains(parts));
    }

    int count(String selector) {
        return Integer.parseInt(evaluate("document.querySelectorAll('" + selector + "').length"));
    }

    void awaitCount(String selector, int count) {
        await().pollDelay(Duration.ZERO)
                .untilAsserted(() -> assertThat(count(selector)).isEqualTo(count));
    }

    void screenshot(Path file) throws IOException {
        Files.write(
                file,
                Base64.getDecoder()
                        .decode(session.get("/screenshot").json().get("value").asText()));
    }

    @Override
    public void close() {
        try (driver) {
            session.send("DELETE", "", "");
        }
    }
}

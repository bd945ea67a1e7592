package io.fencegate.server;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.protocol.internal.Json;
import io.fencegate.testing.Api;
import io.fencegate.testing.Child;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Headless Chromium, through ChromeDriver's WebDriver API. It can resolve no host name, so it stays on loopback. */
final class Browser implements AutoCloseable {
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
        Object capabilities =
                Map.of("capabilities", Map.of("alwaysMatch", Map.of("goog:chromeOptions", Map.of("args", arguments))));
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

    void confirm() {
        command("/alert/accept", Map.of());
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

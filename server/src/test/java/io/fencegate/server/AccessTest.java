package io.fencegate.server;

import static io.fencegate.testing.Api.file;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.common.AuthFile;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.testing.Api;
import io.fencegate.testing.Certificates;
import io.fencegate.testing.Child;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccessTest extends ServerTestBase {
    private static final String AUTH = "Authorization";

    private final Path authFile = Scratch.folder().resolve("auth.json");
    private final String admin = key("admin", "admin");
    private final String reader = key("reader", "read");
    private final String team = key("team", "write", "team/", "shared.json");
    private final String teamAdmin = key("lead", "admin", "team/");

    private String key(String name, String role, String... prefixes) {
        return "Bearer " + AuthFile.addKey(authFile, name, role, List.of(prefixes), null);
    }

    @Override
    Settings settings() {
        return super.settings().authFile(authFile);
    }

    private String lock(String key, String names) {
        return api.post("/v1/leases", "{'names':[" + names + "]}", AUTH, key)
                .expect(201)
                .json()
                .get("token")
                .asText();
    }

    @Test
    void everyApiRouteNeedsAKeyAndTheFileHoldsNone() throws IOException {
        for (String route : server.routes().stream()
                .filter(route -> route.contains(" /v1/"))
                .toList()) {
            String[] parts = route.replace("*", "x").split(" ", 2);
            assertThat(raw(parts[0], parts[1]) + raw(parts[0], parts[1], AUTH + ": Bearer wrong"))
                    .as(route)
                    .isEqualTo("401 unauthorized401 unauthorized");
        }
        assertThat(api.get("/health/ready").status()).isEqualTo(200);
        assertThat(Files.readString(authFile)).doesNotContain(admin.substring("Bearer ".length()));
    }

    @Test
    void rolesAndPrefixesBoundWhatAKeyCanDo() {
        String secretLease = lock(admin, "'secret/x'");
        String teamLease = lock(team, "'team/'");

        assertThat(List.of(
                        api.post("/v1/leases", "{'names':['x']}", AUTH, reader),
                        api.put("secret/x", secretLease, "x", AUTH, reader),
                        api.put("secret/x", secretLease, "x", AUTH, team),
                        api.post(file("secret/x") + "?append", "x", AUTH, team),
                        api.post("/v1/leases", "{'names':['team/x','teams/x']}", AUTH, team),
                        api.get(file("shared.json.bak"), AUTH, team),
                        api.get("/v1/fences/secret/x", AUTH, team),
                        api.get("/v1/leases?covers=secret/x", AUTH, team),
                        api.post("/v1/leases/revoke", "{'number':" + Api.number(teamLease) + "}", AUTH, team),
                        api.post("/v1/leases/revoke", "{'number':" + Api.number(secretLease) + "}", AUTH, teamAdmin),
                        api.post("/v1/leases/floor", "{'number':1}", AUTH, team),
                        api.post("/v1/leases/floor", "{'number':1}", AUTH, teamAdmin)))
                .extracting(Api.Answer::outcome)
                .containsOnly("403 forbidden");
        api.put("team/x", teamLease, "x", AUTH, team).expect(201);
        api.post("/v1/leases/revoke", "{'number':" + Api.number(teamLease) + "}", AUTH, teamAdmin)
                .expect(204);
    }

    @Test
    void prefixesBoundListingsEventsAndHolders() {
        List.of("secret/x", "shared.json", "shared.json.secret", "team/a", "team/b", "teams-secret")
                .forEach(name -> direct.write(name, ""));
        lock(admin, "'secret/x','team/a'");
        lock(admin, "'secret/y'");

        JsonNode page = api.get("/v1/files?limit=2", AUTH, team).json();
        assertThat(page.findValuesAsText("path")).containsExactly("shared.json", "team/a");
        assertThat(api.get("/v1/files?cursor=" + page.get("cursor").asText(), AUTH, team)
                        .json()
                        .findValuesAsText("path"))
                .containsExactly("team/b");
        assertThat(List.of(
                        api.get("/v1/leases", AUTH, team),
                        api.get("/v1/events", AUTH, team),
                        api.post("/v1/leases", "{'names':['team/a']}", AUTH, team)))
                .allSatisfy(
                        answer -> assertThat(answer.text()).contains("team/a").doesNotContain("secret"));
    }

    @Test
    void anIdempotencyKeyGivesAnotherCallerNoToken() {
        String key = Secrets.random();
        api.post("/v1/leases", "{'names':['team/x']}", AUTH, admin, "Idempotency-Key", key)
                .expect(201);

        assertThat(api.post("/v1/leases", "{'names':['team/x']}", AUTH, team, "Idempotency-Key", key)
                        .outcome())
                .isEqualTo("409 lock-held");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "prefixes" | "prefix"  | Unknown field 'prefix'
            ["team/"]  | []        | empty list
            "read"     | "reader"  | read, write or admin
            : 2,       | : 4,      | format 4
            """)
    void aMistakeInTheAuthFileNeverWidensAccess(String right, String wrong, String cause) throws IOException {
        Files.writeString(authFile, Files.readString(authFile).replace(right, wrong));

        assertThatThrownBy(() -> FencegateServer.start(settings()))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aGatewayReachesItsLockServiceOverTlsWithItsOwnKey(boolean traditionalKey) {
        Certificates pem = Certificates.forAddress("127.0.0.1");
        if (traditionalKey) {
            Child.start(
                            "sh",
                            "-c",
                            "openssl rsa -traditional -in $0 -out $0",
                            pem.key().toString())
                    .succeed();
        }
        Supplier<Settings> gateway = () ->
                new Settings().listen("127.0.0.1:0").storage(Scratch.folder().toString());
        try (FencegateServer locks = FencegateServer.start(new Settings()
                        .listen("127.0.0.1:0")
                        .locks("memory")
                        .authFile(authFile)
                        .tls(pem.certificate(), pem.key()));
                FencegateServer trusted = FencegateServer.start(
                        gateway.get().lockService(List.of(locks.uri()), admin.substring(7), pem.certificate()));
                FencegateServer keyless = FencegateServer.start(
                        gateway.get().lockService(List.of(locks.uri()), null, pem.certificate()))) {
            assertThat(locks.uri()).hasScheme("https");
            assertThat(new Api(trusted.uri()).post(file("x") + "?append", "x").outcome())
                    .isEqualTo("200");
            assertThat(new Api(keyless.uri()).put("x", "1.a", "x").outcome()).isEqualTo("503 unavailable");
            assertThat(new Api(keyless.uri()).get("/health/ready").status()).isEqualTo(503);
        }
    }

    @Test
    void withoutKeysAWebPageCannotDriveTheServer() throws IOException {
        restart(super.settings());
        String own = server.uri().toString();

        assertThat(List.of(
                        raw("POST", file("x") + "?append", "Origin: https://example.test"),
                        raw("POST", file("x") + "?append", "Origin: null"),
                        raw("POST", file("x") + "?append", "Origin: http://127.0.0.1:1"),
                        raw("GET", "/v1/files", "Host: rebound.test"),
                        raw("GET", "/v1/files", "Host: 127.0.0.1.rebound.test")))
                .containsOnly("403 forbidden");
        assertThat(direct.text("x")).isEmpty();
        assertThat(raw("POST", file("x") + "?append", "Origin: " + own)
                        + raw("GET", "/v1/files", "Host: localhost:7400"))
                .isEqualTo("200200");
    }

    @Test
    void aCopysSourceAndTheIntentsAreBeyondAKeyWithPrefixes() {
        direct.write("secret/x", "secret");
        String lease = lock(team, "'team/'");
        String intent = "{'path':'team/x','number':" + Api.number(lease) + ",'root':'r','id':'i'}";

        assertThat(api.post(file("team/x") + "?copyFrom=secret/x", "", AUTH, team, Api.TOKEN, lease)
                        .outcome())
                .isEqualTo("403 forbidden");
        assertThat(Stream.of(reader, team, teamAdmin)
                        .flatMap(key -> Stream.of(
                                api.get("/v1/intents", AUTH, key),
                                api.post("/v1/intents", intent, AUTH, key, Api.TOKEN, lease),
                                api.post("/v1/intents/clear", "{'intents':[" + intent + "]}", AUTH, key))))
                .extracting(Api.Answer::outcome)
                .containsOnly("403 forbidden");
    }
}

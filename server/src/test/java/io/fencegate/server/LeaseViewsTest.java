package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.common.AuthFile;
import io.fencegate.protocol.internal.Json;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Redis;
import io.fencegate.testing.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What on-call asks of a busy lock service. */
@Tag("slow")
@ParameterizedClass
@ValueSource(strings = {"memory", "redis"})
class LeaseViewsTest {
    private final Path authFile = Scratch.folder().resolve("auth.json");
    private final String[] admin = key("admin");
    private final String[] team = key("team", "team/");

    @AutoClose
    private final FencegateServer server;

    private final Api api;

    LeaseViewsTest(String locks) {
        server = FencegateServer.start(EachStore.settings(DirectStore.Kind.LOCAL.fresh())
                .authFile(authFile)
                .locks(locks.equals("redis") ? Redis.url() : locks)
                .namespace(Scratch.unique("ns")));
        api = new Api(server.uri());
    }

    private String[] key(String name, String... prefixes) {
        return new String[] {
            "Authorization", "Bearer " + AuthFile.addKey(authFile, name, "admin", List.of(prefixes), null)
        };
    }

    private CompletableFuture<Api.Answer> ask(String owner, String... names) {
        return api.start(
                "POST",
                "/v1/leases",
                Json.text(Map.of("names", names, "owner", owner, "ttlMs", 600_000, "waitMs", 600_000)),
                admin);
    }

    private String lock(String owner, String... names) {
        return ask(owner, names).join().expect(201).json().get("token").asText();
    }

    private void queue(String owner, String... names) {
        int before = get("/v1/queue", admin).get("total").asInt();
        var unused = ask(owner, names);
        await().pollInterval(Duration.ofMillis(10))
                .until(() -> get("/v1/queue", admin).get("total").asInt() > before);
    }

    private void release(String token) {
        api.post("/v1/leases/release", "", admin[0], admin[1], Api.TOKEN, token).expect(204);
    }

    private JsonNode get(String target, String[] key) {
        return api.get(target, key).expect(200).json();
    }

    private static List<String> lines(JsonNode list, String... pointers) {
        return list.valueStream()
                .map(one -> Stream.of(pointers)
                        .map(pointer -> one.at(pointer).asText("-"))
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRefusalNamesBothOwnersAndOlderEventsCanBeReached(boolean released) {
        String late = lock("paused", "x");
        if (released) {
            release(late);
        } else {
            api.post("/v1/leases/revoke", "{'number':" + Api.number(late) + "}", admin)
                    .expect(204);
        }
        String next = lock("successor", "x");
        if (!released) {
            api.put("x", next, "new", admin).expect(201);
        }
        api.put("x", late, "late", admin).expect(409);
        release(next);
        IntStream.range(0, 60).forEach(i -> release(lock("later", "x")));

        JsonNode incidents = get("/v1/events?incidents&path=x", admin).get("events");
        assertThat(lines(incidents, "/type", "/owner", "/key", "/successor"))
                .startsWith("write-refused paused admin successor")
                .hasSize(released ? 1 : 2);
        List<String> all = new ArrayList<>();
        for (String cursor = ""; cursor != null; ) {
            JsonNode page = get("/v1/events?path=x&limit=25&cursor=" + cursor, admin);
            all.addAll(lines(page.get("events"), "/type", "/owner"));
            cursor = page.path("cursor").textValue();
        }
        assertThat(all)
                .hasSize(125)
                .endsWith(
                        "ended successor",
                        "write-refused paused",
                        "granted successor",
                        "ended paused",
                        "granted paused");
        assertThat(get("/v1/events?until=" + incidents.at("/0/at").asText(), admin)
                        .get("events")
                        .size())
                .isBetween(4, 10);
        assertThat(get("/v1/overview", admin).findValues("refused").stream()
                        .mapToInt(JsonNode::asInt)
                        .sum())
                .isEqualTo(1);
        assertThat(get("/v1/events?incidents", team).get("events")).isEmpty();
    }

    @Test
    void aWaiterHasOnePlaceUnderEveryFilterAndAKeySeesOnlyItsOwnNames() {
        lock("holder", "secret/a");
        String teamHolder = lock("mate", "team/b");
        queue("first", "secret/a");
        queue("second", "secret/");
        queue("both", "secret/a", "team/b");
        queue("last", "team/");

        String[] fields = {"/waiter/owner", "/place", "/holders/0/owner", "/behind/owner"};
        assertThat(lines(get("/v1/queue", admin).get("places"), fields))
                .containsExactly(
                        "first 1 holder -", "second 2 holder first", "both 3 holder second", "last 2 mate both");
        assertThat(lines(get("/v1/queue?path=team/b", admin).get("places"), fields))
                .containsExactly("both 3 holder second", "last 2 mate both");
        assertThat(lines(get("/v1/queue", team).get("places"), fields))
                .containsExactly("both 3 mate -", "last 2 mate both");
        JsonNode overview = get("/v1/overview", admin);
        assertThat(lines(overview.get("mostContended"), "/name", "/waiting"))
                .containsExactly("secret/a 2", "secret/ 1", "team/ 1", "team/b 1");
        assertThat(lines(overview.get("longestHeld"), "/owner")).containsExactly("holder", "mate");
        assertThat(List.of(
                        overview.get("leases").asInt(), overview.get("waiters").asInt()))
                .containsExactly(2, 4);
        api.put("team/x", get("/v1/leases?prefix=secret", admin).at("/leases/0/number") + ".junk", "x", team)
                .expect(409);
        assertThat(lines(get("/v1/events?incidents", team).get("events"), "/key", "/owner"))
                .containsExactly("team -");
        release(teamHolder);
        Stream.of(
                        "overview",
                        "queue",
                        "queue?contains=e",
                        "leases?contains=e",
                        "leases?path=secret/",
                        "events?contains=e")
                .forEach(view -> assertThat(get("/v1/" + view, team).toString()).doesNotContain("secret"));
    }

    @Test
    void aSearchFindsAnyPartOfANameHoweverItIsTyped() {
        IntStream.range(0, 30)
                .forEach(lease -> lock(
                        "bulk",
                        IntStream.range(0, 100)
                                .mapToObj(i -> "bulk/" + lease + "-" + i)
                                .toArray(String[]::new)));
        lock("wanted", "tables/Örders/");

        Stream.of("rders", "tables/%C3%96rders", "%20tables/%C3%B6rders%20", "O%CC%88RD")
                .forEach(typed -> assertThat(
                                lines(get("/v1/leases?contains=" + typed, admin).get("leases"), "/owner"))
                        .containsExactly("wanted"));
        List<String> found = new ArrayList<>();
        for (String cursor = ""; cursor != null; ) {
            JsonNode page = get("/v1/leases?contains=-9&waiters=false&limit=7&cursor=" + cursor, admin);
            found.addAll(lines(page.get("leases"), "/number"));
            cursor = page.path("cursor").textValue();
        }
        assertThat(found).hasSize(30).doesNotHaveDuplicates();
    }
}

package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.Api;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shared leases and semaphores, on files. */
class SharedLeaseApiTest extends ServerTestBase {
    private Api.Answer acquire(String terms) {
        return api.post("/v1/leases", "{'names':['t/']," + terms + "}");
    }

    private String lock(String terms) {
        return acquire(terms).expect(201).json().get("token").asText();
    }

    @ParameterizedTest
    @ValueSource(strings = {"'mode':'shared'", "'permits':2"})
    void twoReadTogetherInAnyOrderAndNeitherChangesAnything(String terms) {
        direct.write("t/a", "text");
        String first = lock(terms);
        String second = lock(terms);

        assertThat(api.read("t/a", second).text()).isEqualTo("text");
        assertThat(api.read("t/a", first).text()).isEqualTo("text");

        assertThat(api.get("/v1/fences/t/a").json().get("number").asLong()).isEqualTo(Api.number(second));
        assertThat(List.of(
                        api.put("t/a", second, "x"),
                        api.delete("t/a", second),
                        api.post(Api.file("t/a") + "?append", "x", Api.TOKEN, second),
                        api.post(Api.file("t/b") + "?copyFrom=t/a", "", Api.TOKEN, second),
                        api.post("/v1/leases/check", "{'path':'t/a'}", Api.TOKEN, second)))
                .extracting(Api.Answer::outcome)
                .containsOnly("403 read-only-lease");
        assertThat(direct.text("t/a")).contains("text");
        assertThat(api.acquire("t/a", 1000, 0).outcome()).isEqualTo("409 lock-held");
    }

    @Test
    void aSemaphoreAdmitsItsNumberAndNobodyWhoDisagrees() {
        String first = lock("'permits':2");
        assertThat(List.of(acquire("'permits':3"), acquire("'mode':'shared'")))
                .extracting(Api.Answer::outcome)
                .containsOnly("409 lock-held");
        lock("'permits':2");
        assertThat(acquire("'permits':2").outcome()).isEqualTo("409 lock-held");

        api.release(first).expect(204);

        assertThat(acquire("'permits':2").expect(201).text()).contains("\"mode\":\"semaphore\",\"permits\":2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'mode':'read'", "'permits':0", "'permits':1001", "'mode':'shared','permits':2"})
    void termsThatMakeNoSenseAreRefused(String terms) {
        assertThat(acquire(terms).outcome()).isEqualTo("400 bad-request");
    }

    @Test
    void aFenceAboveAllIssuedNumbersRefusesTheReadAndRepairsTheNumbers() {
        api.post("/v1/leases/floor", "{'number':8000000000000000}").expect(204);
        api.put("t/a", api.lock("t/a"), "text").expect(201);
        stopServer();
        startServer();
        String behind = lock("'mode':'shared'");

        assertThat(api.read("t/a", behind).outcome()).isEqualTo("409 stale-token");

        assertThat(api.read("t/a", lock("'mode':'shared'")).text()).isEqualTo("text");
    }

    @Test
    void aListingWithATokenEndsWithItsLease() {
        String token = lock("'mode':'shared'");
        api.get("/v1/files?prefix=t/", Api.TOKEN, token).expect(200);

        api.revoke(token);

        assertThat(api.get("/v1/files?prefix=t/", Api.TOKEN, token).outcome()).isEqualTo("409 lease-ended");
    }
}

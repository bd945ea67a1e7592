package io.fencegate.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fencegate.client.Election;
import io.fencegate.client.Fencegate;
import io.fencegate.examples.booking.Accounts;
import io.fencegate.examples.booking.BookingApplication;
import io.fencegate.examples.booking.Bookings;
import io.fencegate.server.FencegateServer;
import io.fencegate.testing.Api;
import io.fencegate.testing.Child;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.dao.ConcurrencyFailureException;

@Tag("slow")
class ExamplesTest {
    private final DirectStore store = DirectStore.Kind.LOCAL.fresh();

    @AutoClose
    private final FencegateServer server = FencegateServer.embedded(Path.of(store.location()));

    /** Runs two copies at once. */
    private List<String> twice(String script, String... arguments) {
        List<String> command = Stream.concat(
                        Stream.of(Scratch.checkout()
                                .resolve("examples")
                                .resolve(script)
                                .toString()),
                        Stream.of(arguments))
                .toList();
        Map<String, String> environment = Map.of(
                "FENCEGATE_URL", server.uri().toString(), "PATH", Scratch.checkout() + ":" + System.getenv("PATH"));
        return Stream.generate(() -> new Child(command, environment, Scratch.folder())).limit(2).toList().stream()
                .map(Child::succeed)
                .toList();
    }

    @Test
    void theJavaUpdateTakesAnApple() {
        store.write("apples.txt", "5\n");

        UpdateStock.main(new String[] {server.uri().toString()});

        assertThat(store.text("apples.txt")).contains("4\n");
    }

    @Test
    void thePythonCounterCounts() {
        assertThat(twice("counter.py", server.uri().toString(), "my count")).containsExactlyInAnyOrder("1\n", "2\n");
    }

    @Test
    void theNightlyJobRunsOnce() {
        twice("nightly.sh");

        JsonNode events =
                new Api(server.uri()).get("/v1/events?path=jobs/nightly").json();
        assertThat(events.findValuesAsText("type")).containsExactly("ended", "granted");
        assertThat(store.text("reports/nightly.txt"))
                .contains("Report made under token " + events.findValue("number") + "\n");
    }

    @Test
    void eachLeaderPublishesAWholeGeneration() {
        for (String generation : List.of("1\n", "2\n")) {
            try (Fencegate fencegate = Fencegate.connect(server.uri());
                    Election unused = PublishingLeader.campaign(fencegate)) {
                await().until(() ->
                        store.text(PublishingLeader.MANIFEST).orElse("").startsWith(generation));
            }

            assertThat(store.text(PublishingLeader.MANIFEST)
                            .orElseThrow()
                            .lines()
                            .skip(1))
                    .hasSize(2)
                    .allMatch(part -> store.text(part).orElseThrow().endsWith(generation));
        }
    }

    @Test
    void bookingsInBothDirectionsAddUpAndAStaleOneIsRefused() {
        try (var application = SpringApplication.run(
                BookingApplication.class, "--fencegate.url=" + server.uri(), "--spring.main.banner-mode=off")) {
            Bookings bookings = application.getBean(Bookings.class);
            Accounts accounts = application.getBean(Accounts.class);
            long stale = 1;
            accounts.claim("guest", stale);

            IntStream.range(0, 20)
                    .parallel()
                    .forEach(i -> bookings.book(
                            i % 2 == 0 ? "guest" : "hotel", i % 2 == 0 ? "hotel" : "guest", i % 2 == 0 ? 3 : 1));

            assertThatThrownBy(() -> accounts.save(Map.of("guest", 0L), stale))
                    .isInstanceOf(ConcurrencyFailureException.class);
            assertThat(List.of(accounts.balance("guest"), accounts.balance("hotel")))
                    .containsExactly(80L, 120L);
        }
    }
}

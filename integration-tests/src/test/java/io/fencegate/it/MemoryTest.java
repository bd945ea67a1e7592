package io.fencegate.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fencegate.client.AwsSdk;
import io.fencegate.client.Fencegate;
import io.fencegate.protocol.Limits;
import io.fencegate.testing.Api;
import io.fencegate.testing.DirectStore;
import io.fencegate.testing.Program;
import io.fencegate.testing.RawHttp;
import io.fencegate.testing.Redis;
import io.fencegate.testing.S3Api;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.s3.S3Client;

/** Requests at the documented limits, alone and all together, against a process with a 256 MiB heap. */
@Tag("slow")
@Tag("alone")
class MemoryTest {
    private static final String INCREMENT = "[{\"op\":\"increment\",\"path\":\"/0/a\",\"value\":1}]";
    private static final String SMALL_OBJECTS =
            Stream.generate(() -> "{\"a\":12}").limit(249_000).collect(Collectors.joining(",", "[", "]"));
    private static final String LARGEST_OBJECT = members(490_000, "\"name-%07d\":1");
    private static final String LARGEST_PATCH = members(87_000, "\"k%06d\":1");

    private final List<RawHttp> connections = new ArrayList<>();

    private static String members(int count, String format) {
        return IntStream.range(0, count).mapToObj(format::formatted).collect(Collectors.joining(",", "{", "}"));
    }

    private static String longNames(String folder, long waitMs) {
        return IntStream.range(0, 100)
                .mapToObj(i -> "\"%s/%03d%s\"".formatted(folder, i, "x".repeat(146)))
                .collect(Collectors.joining(",", "{\"ttlMs\":600000,\"waitMs\":" + waitMs + ",\"names\":[", "]}"));
    }

    private static List<CompletableFuture<Api.Answer>> start(
            int count, IntFunction<CompletableFuture<Api.Answer>> request) {
        return IntStream.range(0, count).mapToObj(request).toList();
    }

    private static Stream<String> outcomes(List<CompletableFuture<Api.Answer>> requests) {
        return requests.stream().map(request -> request.join().outcome());
    }

    private static double gauge(Api api, String name) {
        return Double.parseDouble(api.get("/metrics").text().replaceFirst("(?s).*\n" + name + " (\\S+).*", "$1"));
    }

    @AfterEach
    void hangUp() throws IOException {
        for (RawHttp connection : connections) {
            connection.close();
        }
    }

    private void addWaiters(Program server, int count) throws IOException {
        String body = longNames("held", 600_000);
        for (int i = 0; i < count; i++) {
            connections.add(new RawHttp(server.uri())
                    .head("POST", "/v1/leases", "Content-Length: " + body.length())
                    .send(body));
        }
    }

    @Test
    void largePatchesTakeTurnsAndAllApply() {
        DirectStore store = DirectStore.Kind.LOCAL.fresh();
        IntStream.range(0, 4).forEach(i -> store.write("objects" + i, SMALL_OBJECTS));
        try (Program server = Program.start("serve", store.options(), "--locks", "memory")) {
            Api api = server.api();

            assertThat(outcomes(start(4, i -> api.start("PATCH", Api.file("objects" + i), INCREMENT))))
                    .containsOnly("200");
            assertThat(outcomes(start(24, i -> api.start("PATCH", Api.file("merged" + i), LARGEST_PATCH))))
                    .containsOnly("200");

            assertThat(store.text("objects3").orElseThrow().equals(SMALL_OBJECTS.replaceFirst("12", "13")))
                    .isTrue();
            assertThat(store.text("merged23").orElseThrow().equals(LARGEST_PATCH))
                    .isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"LOCAL,SerialGC,memory", "S3,G1GC,redis", "HDFS,G1GC,folder"})
    void everyLimitAtOnceGetsAnAnswerOrA503(DirectStore.Kind kind, String collector, String locks) throws IOException {
        DirectStore store = kind.fresh();
        IntStream.range(0, 6).forEach(i -> store.write("d/json" + i, i < 3 ? LARGEST_OBJECT : SMALL_OBJECTS));
        store.write("d/large", "x".repeat(20 << 20));
        String leases = Map.of(
                        "memory",
                        "memory",
                        "redis",
                        Redis.url(),
                        "folder",
                        Scratch.folder().toString())
                .get(locks);
        try (Program server = new Program(
                        Map.of("JAVA_OPTS", "-Xmx256m -XX:TieredStopAtLevel=1 -XX:+Use" + collector),
                        "serve",
                        store.options(),
                        "--locks",
                        leases,
                        "--namespace",
                        Scratch.unique("ns"))
                .ready()) {
            Api api = server.api();
            api.lock("held/", 600_000);
            String token = api.lock("d/", 600_000);
            S3Api s3 = S3Api.of(api, Api.TOKEN, token);
            S3Api.Signed largestXml = s3.sign(
                    "POST",
                    "?delete",
                    "<Delete><Object><Key>" + s3.prefix() + "d/absent</Key></Object>" + "é ".repeat(1_390_000)
                            + "</Delete>");
            // Each has its own key: of two writes that race for one file, the one that is overwritten may not learn its
            // outcome.
            List<S3Api.Signed> inChunks = IntStream.range(0, 4)
                    .mapToObj(i -> s3.inChunks("d/chunks" + i, new byte[3 << 20], true, null))
                    .toList();
            String upload = "x".repeat(3 << 20);
            String append = "x".repeat(Limits.EDIT_BYTES);
            String copies =
                    "[{\"op\":\"copy\",\"from\":\"\",\"path\":\"/-\"},{\"op\":\"copy\",\"from\":\"/249000\",\"path\":\"/-\"}]";

            // The first round has the budget to itself. In the second, waiters have taken all that they may.
            for (int waiters : List.of(0, 4000)) {
                addWaiters(server, waiters);
                for (int i = 0; i < 40; i++) {
                    connections.add(new RawHttp(server.uri()).head("GET", Api.file("d/large")));
                }
                List<CompletableFuture<Api.Answer>> all = Stream.of(
                                start(
                                        12,
                                        i -> api.start(
                                                "PATCH",
                                                Api.file("d/json" + i % 6),
                                                i % 6 < 3 ? "{\"new\":1}" : copies,
                                                Api.TOKEN,
                                                token)),
                                start(24, i -> api.start("PATCH", Api.file("merged" + i), LARGEST_PATCH)),
                                start(16, i -> api.start("POST", Api.file("log" + i % 4) + "?append", append)),
                                start(40, i -> api.start("PUT", Api.file("d/upload" + i), upload, Api.TOKEN, token)),
                                start(12, i -> largestXml.start()),
                                start(4, i -> inChunks.get(i).start()),
                                start(
                                        300,
                                        i -> api.start("POST", "/v1/leases", longNames("own" + waiters + "-" + i, 0))),
                                start(
                                        30,
                                        i -> api.start(
                                                "GET",
                                                List.of("/v1/leases?prefix=own", "/v1/events?limit=1000", "/v1/files")
                                                        .get(i % 3),
                                                "")))
                        .flatMap(List::stream)
                        .toList();

                List<String> answers = outcomes(all).toList();
                assertThat(answers)
                        .isSubsetOf(
                                "200",
                                "201",
                                "413 too-large",
                                "409 lock-held",
                                "503 unavailable",
                                "503 ServiceUnavailable");
                if (waiters == 0) {
                    assertThat(answers).contains("200");
                }
            }
            assertThat(gauge(api, "fencegate_waiters")).isPositive();
            await().until(() -> api.post("/v1/leases/renew", "", Api.TOKEN, token), answer -> answer.status() != 503)
                    .expect(200);

            hangUp();
            await().atMost(Duration.ofMinutes(1)).until(() -> gauge(api, "fencegate_memory_usage") < 0.3);
            // Redis answers 503 until it has cleared the waiters that lapsed.
            await().atMost(Duration.ofMinutes(1))
                    .until(
                            () -> api.send("PATCH", Api.file("d/json0"), "{\"last\":1}", Api.TOKEN, token),
                            answer -> answer.status() != 503)
                    .expect(200);
        }
    }

    @Test
    void leasesThatFillTheHeapAreRefusedAndReleasingThemMakesRoom() {
        try (Program server = Program.start("lock-service", "--locks", "memory")) {
            Api api = server.api();
            String first = api.post("/v1/leases", longNames("first", 0))
                    .expect(201)
                    .json()
                    .get("token")
                    .asText();
            int granted = 0;
            while (api.post("/v1/leases", longNames("n" + granted, 0)).status() == 201) {
                granted++;
            }

            assertThat(granted).isGreaterThan(2000);
            assertThat(api.post("/v1/leases", longNames("more", 0)).expect(503).text())
                    .contains("no memory for more leases");
            assertThat(api.get("/v1/leases").expect(200).json().has("cursor")).isTrue();
            api.release(first).expect(204);
            api.acquire("short", 1000, 0).expect(201);
        }
    }

    @Test
    void anS3BodyThatIsLargerThanTheHeapStreams() throws IOException {
        DirectStore store = DirectStore.Kind.LOCAL.fresh();
        Path file = Files.write(
                Scratch.folder().resolve("large"), "0123456789".repeat(28 << 20).getBytes(UTF_8));
        try (Program server = Program.start("serve", store.options(), "--locks", "memory");
                Fencegate fencegate = Fencegate.connect(server.uri());
                S3Client s3 = AwsSdk.configure(S3Client.builder(), fencegate.s3Credentials())
                        .build()) {
            s3.putObject(put -> put.bucket("fencegate").key("large"), file);

            assertThat(Files.mismatch(file, Path.of(store.location(), "large"))).isEqualTo(-1);
        }
    }
}

package io.fencegate.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.server.FencegateServer;
import io.fencegate.server.Settings;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Scratch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilesTest extends ClientTestBase {
    @Test
    void concurrentUpdatesAllCount() {
        List<CompletableFuture<byte[]>> updates = Stream.generate(() ->
                        inBackground(() -> other.update("log", old -> bytes(new String(old, UTF_8) + "x"))))
                .limit(20)
                .toList();
        updates.forEach(CompletableFuture::join);

        assertThat(direct.text("log")).contains("x".repeat(20));
    }

    @Test
    void filesStreamUpAndDownAndKeepTheirType(@TempDir Path folder) throws IOException {
        byte[] large = new byte[5 << 20];
        new Random(1).nextBytes(large);
        try (Lease lease = fencegate.lock("d/").acquire()) {
            lease.write("d/a +%é?", Files.write(folder.resolve("large"), large));
            lease.write("d/empty", Files.createFile(folder.resolve("empty")));
            lease.write(
                    "d/typed",
                    Content.of(new ByteArrayInputStream(bytes("1")))
                            .withType("text/csv")
                            .withEncoding("gzip"));
            lease.write("d/gone", bytes("x"));
            lease.delete("d/gone");
        }
        fencegate.update("d/typed", old -> bytes("2"));

        try (FileStream download = fencegate.open("d/a +%é?").orElseThrow()) {
            assertThat(Arrays.mismatch(download.readAllBytes(), large)).isEqualTo(-1);
        }
        FileVersion typed = fencegate.read("d/typed").orElseThrow().version();
        assertThat(typed.contentType() + " " + typed.contentEncoding()).isEqualTo("text/csv gzip");
        assertThat(fencegate.read("d/gone")).isEmpty();
        assertThat(fencegate.list("d/").map(FileListing.Entry::path)).containsExactly("d/a +%é?", "d/empty", "d/typed");
    }

    @Test
    void aListingFollowsItsCursor() {
        IntStream.range(0, 1100).forEach(i -> direct.write("many/" + i, ""));

        assertThat(fencegate.list("many/").distinct().count()).isEqualTo(1100);
    }

    @Test
    void aSourceThatFailsHalfWayWritesNothing() {
        InputStream broken = new SequenceInputStream(new ByteArrayInputStream(new byte[100_000]), new InputStream() {
            @Override
            public int read() throws IOException {
                throw new IOException("disk error");
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                return read();
            }
        });

        assertThatThrownBy(() -> fencegate.lock("x").run(lease -> lease.write("x", Content.of(broken))))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("disk error");
        assertThat(direct.text("x")).isEmpty();
    }

    @Test
    @Tag("slow")
    void aDelayedAttemptCannotUndoALaterWriteOfTheSameLease() {
        Lease lease = fencegate.lock("x").acquire();
        FaultProxy.Hold firstAttempt = proxy.hold(request -> request.startsWith("PUT"));
        lease.write("x", bytes("first"));
        lease.write("x", bytes("second"));

        firstAttempt.deliver();

        assertThat(direct.text("x")).contains("second");
    }

    @Test
    @Tag("slow")
    void aRefusalAfterAnUnansweredAttemptIsUnknown() {
        Lease lease = fencegate.lock("x").acquire();
        FaultProxy.Hold firstAttempt = proxy.hold(request -> request.startsWith("PUT"));
        CompletableFuture<Void> write = inBackground(() -> {
            lease.write("x", bytes("mine"));
            return null;
        });
        firstAttempt.caught().join();

        other.inspect().revoke(lease.number());

        assertThatThrownBy(write::join)
                .cause()
                .isInstanceOf(OutcomeUnknownException.class)
                .cause()
                .isInstanceOf(LeaseLostException.class);
        assertThat(lease.isHeld()).isFalse();
    }

    @Test
    void aChangeBehindTheLeasesBackIsNotOverwritten() {
        Lease lease = fencegate.lock("x").acquire();
        lease.read("x");
        other.borrow(lease.token()).write("x", bytes("theirs"));

        assertThatThrownBy(() -> lease.write("x", bytes("mine"))).isInstanceOf(FileChangedException.class);
        assertThat(lease.update("x", old -> bytes(new String(old, UTF_8) + ", mine")))
                .asString(UTF_8)
                .isEqualTo("theirs, mine");
    }

    @Test
    @Tag("slow")
    void aRetriedEditAppliesOnce() {
        FaultProxy.Hold firstAttempt = proxy.hold(request -> request.startsWith("PATCH"));
        CompletableFuture<String> edit = inBackground(() -> fencegate.increment("n.json", "/n", 5));
        firstAttempt.caught().join();

        assertThat(edit).succeedsWithin(PATIENCE).isEqualTo("{\"n\":5}");
        firstAttempt.deliver();

        assertThat(fencegate.mergePatch("n.json", "{\"m\":1}")).isEqualTo("{\"n\":5,\"m\":1}");
    }

    @Test
    void aDeadEndpointIsPassedOverAndNoEndpointIsUnavailable() {
        URI dead = URI.create("http://127.0.0.1:" + Scratch.port());
        try (Fencegate failingOver = Fencegate.connect(dead, server.uri());
                Fencegate stranded = Fencegate.builder(List.of(dead))
                        .retries(RetryPolicy.NONE)
                        .build()) {
            failingOver.update("x", old -> bytes("written"));

            assertThat(direct.text("x")).contains("written");
            assertThatThrownBy(() -> stranded.append("x", bytes("more")))
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContaining("cannot connect");
        }
    }

    @Test
    void aServerThatIsNoGatewayIsNotTakenForAnEmptyStore() {
        try (FencegateServer locksOnly = FencegateServer.start(
                        new Settings().listen("127.0.0.1:0").locks("memory"));
                Fencegate misdirected = Fencegate.connect(locksOnly.uri())) {
            assertThatThrownBy(() -> misdirected.read("x")).hasMessageContaining("no such route");
        }
    }

    @ParameterizedTest
    @CsvSource({"false,false,broke off", "true,false,timed out", "false,true,No answer", "true,true,ended after 4 of 10"
    })
    void aDownloadThatStallsOrIsCutOffFails(boolean streamed, boolean cutOff, String message) throws IOException {
        try (ServerSocket stalling = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Fencegate impatient = Fencegate.builder(
                                List.of(URI.create("http://127.0.0.1:" + stalling.getLocalPort())))
                        .timeout(Duration.ofSeconds(1))
                        .retries(RetryPolicy.NONE)
                        .build()) {
            CompletableFuture<?> read = inBackground(() -> streamed
                    ? Scratch.unchecked(() -> impatient.open("x").orElseThrow().readAllBytes())
                    : impatient.read("x"));
            try (Socket connection = stalling.accept()) {
                connection.getOutputStream().write(bytes("HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhalf"));
                if (cutOff) {
                    connection.shutdownOutput();
                }

                assertThat(read).failsWithin(PATIENCE).withThrowableThat().withStackTraceContaining(message);
            }
        }
    }

    @Test
    void aLargeReadThatBreaksOffGoesOnAtTheNextEndpoint() throws IOException {
        byte[] bytes = new byte[2 << 20];
        new Random(1).nextBytes(bytes);
        other.update("f", absent -> bytes);
        try (ServerSocket breaking = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Fencegate client = Fencegate.builder(
                                List.of(URI.create("http://127.0.0.1:" + breaking.getLocalPort()), server.uri()))
                        .timeout(Duration.ofMinutes(1))
                        .build()) {
            CompletableFuture<byte[]> read =
                    inBackground(() -> client.read("f").orElseThrow().bytes());
            // The first request only learns the size.
            try (Socket first = answerWithTheStartOf(bytes.length, breaking);
                    Socket second = answerWithTheStartOf(bytes.length, breaking)) {
                first.shutdownOutput();
                second.shutdownOutput();

                assertThat(read).succeedsWithin(PATIENCE).isEqualTo(bytes);
            }
        }
    }

    private static Socket answerWithTheStartOf(int length, ServerSocket listener) throws IOException {
        Socket connection = listener.accept();
        connection.getOutputStream().write(bytes("HTTP/1.1 200 OK\r\nContent-Length: " + length + "\r\n\r\nstart"));
        return connection;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1 << 20, (1 << 20) + 1, 20 << 20})
    void aFileIsReadWholeOnEitherSideOfTheSizeAtWhichItStreams(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        other.update("f", absent -> bytes);

        assertThat(Stream.generate(() -> other.read("f").orElseThrow().bytes()).limit(5))
                .allMatch(read -> Arrays.equals(read, bytes));
    }

    @Test
    void textBeyondAsciiIsSentInAFormThatHeadersCanHold() {
        try (Lease lease = fencegate.lock("a").acquire()) {
            lease.write(
                    "a",
                    Content.of("x")
                            .withDisposition("attachment; filename=\"Größen.pdf\"")
                            .withMetadata("title", "ö"));

            FileVersion version = lease.stat("a").orElseThrow();
            assertThat(version.contentDisposition()).isEqualTo("attachment; filename*=UTF-8''Gr%C3%B6%C3%9Fen.pdf");
            assertThat(version.metadata()).isEqualTo(Map.of("title", "=?UTF-8?B?w7Y=?="));
        }
        assertThatThrownBy(() -> Content.of("x").withDisposition("ö\n")).hasMessageContaining("control characters");
        assertThatThrownBy(() -> Content.of("x").withEncoding("gzíp")).hasMessageContaining("ASCII");
        assertThatThrownBy(() -> Content.of("x").withMetadata("größe", "1")).hasMessageContaining("ASCII");
    }

    @Test
    void attributesAreStoredKeptAndRemoved() throws NoSuchAlgorithmException {
        byte[] sha256 = MessageDigest.getInstance("SHA-256").digest(new byte[] {'x'});
        try (Lease lease = fencegate.lock("a").acquire()) {
            lease.write(
                    "a",
                    Content.of("x")
                            .withType("text/plain")
                            .withCacheControl("max-age=5")
                            .withDisposition("inline")
                            .withLanguage("de")
                            .withMetadata("Team", "HR")
                            .withMetadata("run", "1")
                            .withSha256(sha256));
            lease.write("a", Content.of("yy").withCacheControl("").withMetadata("run", ""));
            assertThatThrownBy(() -> lease.write("a", Content.of("z").withSha256(sha256)))
                    .hasMessageContaining("does not match");

            FileVersion version = lease.stat("a").orElseThrow();
            assertThat(version)
                    .isEqualTo(new FileVersion(
                            version.etag(),
                            2,
                            "text/plain",
                            null,
                            null,
                            "inline",
                            "de",
                            Map.of("team", "HR"),
                            new WriterInfo(
                                    "anonymous",
                                    fencegate
                                            .inspect()
                                            .holder("a")
                                            .orElseThrow()
                                            .owner(),
                                    lease.number(),
                                    version.writer().at())));
        }
    }

    @Test
    void aFileThatGrowsIsWrittenAsItWasAndOneThatShrinksIsNot() throws IOException {
        Path log = Files.writeString(Scratch.folder().resolve("log"), "x".repeat(200_000));
        Content content = Content.of(log);
        try (Lease lease = fencegate.lock("log").acquire()) {
            Files.writeString(log, "more", StandardOpenOption.APPEND);
            lease.write("log", content);
            assertThatThrownBy(() -> lease.write("log", Content.of(() -> Files.newInputStream(log), 100_000)))
                    .hasMessageContaining("length changed");
            Files.writeString(log, "rotated");
            assertThatThrownBy(() -> lease.write("log", content))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContaining("length changed");

            assertThat(lease.read("log").orElseThrow().text()).isEqualTo("x".repeat(200_000));
        }
    }

    @Test
    void aServerWithABugIsPassedOver() {
        proxy.answer("GET ", 500, "", "Fencegate-Problem: internal-error");
        direct.write("x", "content");

        try (Fencegate failingOver = Fencegate.connect(proxy.http(), server.uri())) {
            assertThat(failingOver.read("x").orElseThrow().text()).isEqualTo("content");
        }
    }
}

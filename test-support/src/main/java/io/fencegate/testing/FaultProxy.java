package io.fencegate.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A TCP proxy that can hold one request and deliver it later, hang, cut its connections, or answer HTTP
 * requests itself. A request is whatever a
 * client sends after it last heard from the server, which fits HTTP, Hadoop RPC and Redis alike.
 */
public final class FaultProxy implements AutoCloseable {
    private static final int MAX_HOLD_SECONDS = 120;

    /** A request that is kept back. It is delivered on release even if its sender has given up or died meanwhile. */
    public static final class Hold {
        private final Predicate<String> which;
        private final boolean ofAnswer;
        private final CompletableFuture<String> caught = new CompletableFuture<>();
        private final CountDownLatch released = new CountDownLatch(1);
        private final CountDownLatch answered = new CountDownLatch(1);

        private Hold(Predicate<String> which, boolean ofAnswer) {
            this.which = which;
            this.ofAnswer = ofAnswer;
        }

        /** Completes with the start of the request, once it is being held. */
        public CompletableFuture<String> caught() {
            return caught;
        }

        /** Delivers the request, and waits until the server has answered it. */
        public void deliver() {
            released.countDown();
            if (!caught.complete("") && !Scratch.unchecked(() -> answered.await(30, SECONDS))) {
                throw new AssertionError("The server did not answer " + caught.join());
            }
        }
    }

    /** An HTTP answer that the proxy gives in place of the server, which never sees those requests. */
    public static final class Canned implements AutoCloseable {
        private final Pattern which;
        private final String response;
        private final List<String> requests = new CopyOnWriteArrayList<>();
        private volatile int most = Integer.MAX_VALUE;

        private Canned(Pattern which, String response) {
            this.which = which;
            this.response = response;
        }

        public Canned once() {
            most = 1;
            return this;
        }

        /** The heads of the requests that it has answered. */
        public List<String> requests() {
            return requests;
        }

        @Override
        public void close() {
            most = 0;
        }
    }

    private final ServerSocket listener =
            Scratch.unchecked(() -> new ServerSocket(Scratch.port(), 1024, InetAddress.getLoopbackAddress()));
    private volatile InetSocketAddress target;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicInteger requests = new AtomicInteger();
    private final List<Canned> canned = new CopyOnWriteArrayList<>();
    private volatile @Nullable Hold hold;
    private volatile CountDownLatch awake = new CountDownLatch(0);

    private volatile @Nullable String damaged;
    private volatile Duration latency = Duration.ZERO;
    private final AtomicInteger delayed = new AtomicInteger();
    private final AtomicInteger roundTrips = new AtomicInteger();

    public FaultProxy(URI target) {
        this.target = new InetSocketAddress(target.getHost(), target.getPort());
        background(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                background(() -> new Link(client).run());
            }
        });
    }

    public String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    public URI http() {
        return URI.create("http://" + address());
    }

    public int requests() {
        return requests.get();
    }

    /** From now on, changes the first byte of this text wherever one read from a client holds it. */
    public void damage(String text) {
        damaged = text;
    }

    /** Adds this time to each request from now on. */
    public void delay(Duration each) {
        latency = each;
    }

    /** How many requests have been {@linkplain #delay delayed} one after the other. Those that overlap count as one. */
    public int roundTrips() {
        return roundTrips.get();
    }

    /** Holds the first request from now on whose first bytes the test accepts. */
    public Hold hold(Predicate<String> which) {
        Hold next = new Hold(which, false);
        hold = next;
        return next;
    }

    /** As {@link #hold}, but the server gets the request, and it is the answer that is kept back. */
    public Hold holdAnswer(Predicate<String> which) {
        Hold next = new Hold(which, true);
        hold = next;
        return next;
    }

    /** Holds a request by its position from now on, counting from zero. */
    public Hold holdNumber(int position) {
        AtomicInteger seen = new AtomicInteger();
        return hold(request -> seen.getAndIncrement() == position);
    }

    /** Answers the HTTP requests whose head starts with a match of the regex. */
    public Canned answer(String regex, int status, String body, String... headerLines) {
        String headers = Stream.of(headerLines).map(line -> line + "\r\n").collect(Collectors.joining());
        Canned answer = new Canned(
                Pattern.compile(regex),
                "HTTP/1.1 " + status + " Canned\r\nConnection: close\r\n" + headers + "Content-Length: " + body.length()
                        + "\r\n\r\n" + body);
        canned.add(answer);
        return answer;
    }

    public Canned s3Error(String regex, int status, String code) {
        return answer(
                regex, status, "<Error><Code>" + code + "</Code><Message>The store's own reason</Message></Error>");
    }

    /** Sends new connections elsewhere and leaves open ones, as a changed DNS record does. */
    public void moveTo(URI server) {
        target = new InetSocketAddress(server.getHost(), server.getPort());
    }

    /** Accepts connections and bytes, but passes nothing on until {@link #resume}. */
    public void hang() {
        awake = new CountDownLatch(1);
    }

    public void resume() {
        awake.countDown();
    }

    public void cutConnections() {
        sockets.forEach(socket -> quietly(socket::close));
    }

    @Override
    public void close() {
        quietly(listener::close);
        cutConnections();
        resume();
    }

    private final class Link {
        private final Socket client;
        private volatile boolean serverSpokeLast = true;
        private volatile @Nullable Hold held;
        private volatile @Nullable Hold answerWanted;

        Link(Socket client) {
            this.client = client;
        }

        void run() throws IOException, InterruptedException {
            Socket server = new Socket();
            try (client;
                    server) {
                sockets.addAll(List.of(client, server));
                if (listener.isClosed()) {
                    // An accept that is under way can still succeed just after the close.
                    return;
                }
                server.connect(target, 5000);
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                background(() -> answers(server));
                quietly(() -> requests(server));
                Hold late = held;
                if (late != null) {
                    late.answered.await(MAX_HOLD_SECONDS, SECONDS);
                }
            } finally {
                sockets.removeAll(List.of(client, server));
            }
        }

        private void requests(Socket server) throws IOException, InterruptedException {
            byte[] buffer = new byte[32 * 1024];
            for (int count; (count = client.getInputStream().read(buffer)) >= 0; ) {
                if (serverSpokeLast) {
                    serverSpokeLast = false;
                    requests.incrementAndGet();
                    if (answeredHere(new String(buffer, 0, count, ISO_8859_1))) {
                        return;
                    }
                    holdIfWanted(new String(buffer, 0, Math.min(count, 600), ISO_8859_1));
                    addLatency();
                }
                String text = damaged;
                int at = text == null ? -1 : new String(buffer, 0, count, ISO_8859_1).indexOf(text);
                if (at >= 0) {
                    buffer[at] ^= 1;
                }
                awake.await(MAX_HOLD_SECONDS, SECONDS);
                server.getOutputStream().write(buffer, 0, count);
            }
        }

        private void addLatency() throws InterruptedException {
            if (delayed.getAndIncrement() == 0) {
                roundTrips.incrementAndGet();
            }
            try {
                TimeUnit.NANOSECONDS.sleep(latency.toNanos());
            } finally {
                delayed.decrementAndGet();
            }
        }

        private boolean answeredHere(String request) throws IOException {
            for (Canned answer : canned) {
                if (answer.requests.size() < answer.most
                        && answer.which.matcher(request).lookingAt()) {
                    answer.requests.add(request);
                    client.getOutputStream().write(answer.response.getBytes(ISO_8859_1));
                    client.shutdownOutput();
                    client.getInputStream().transferTo(OutputStream.nullOutputStream());
                    return true;
                }
            }
            return false;
        }

        private void holdIfWanted(String request) throws InterruptedException {
            Hold wanted = hold;
            if (wanted == null || wanted.caught.isDone() || !wanted.which.test(request)) {
                return;
            }
            if (wanted.ofAnswer) {
                answerWanted = wanted;
            } else if (wanted.caught.complete(request)) {
                held = wanted;
                wanted.released.await(MAX_HOLD_SECONDS, SECONDS);
            }
        }

        private void answers(Socket server) throws IOException, InterruptedException {
            byte[] buffer = new byte[32 * 1024];
            try (client) {
                for (int count; (count = server.getInputStream().read(buffer)) >= 0; ) {
                    Hold wanted = answerWanted;
                    if (wanted != null && wanted.caught.complete("its answer")) {
                        held = wanted;
                        wanted.released.await(MAX_HOLD_SECONDS, SECONDS);
                    }
                    serverSpokeLast = true;
                    noteAnswer();
                    client.getOutputStream().write(buffer, 0, count);
                }
            } finally {
                noteAnswer();
            }
        }

        private void noteAnswer() {
            Hold late = held;
            if (late != null) {
                late.answered.countDown();
            }
        }
    }

    private interface Work {
        void run() throws IOException, InterruptedException;
    }

    private static void background(Work work) {
        Thread thread = new Thread(() -> quietly(work), "fault-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private static void quietly(Work work) {
        try {
            work.run();
        } catch (IOException | InterruptedException connectionEnded) {
            // That is how every connection here ends.
        }
    }
}

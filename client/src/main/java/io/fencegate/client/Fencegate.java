package io.fencegate.client;

import io.fencegate.internal.Tls;
import io.fencegate.internal.http.Call;
import io.fencegate.internal.http.Endpoints;
import io.fencegate.internal.http.Transport;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Urls;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A connection to Fencegate. One is enough for a program, and it is safe to use from many threads.
 *
 * <pre>{@code
 * try (Fencegate fencegate = Fencegate.connect(URI.create("http://localhost:7400"))) {
 *     fencegate.update("stock.json", bytes -> restock(bytes));
 *
 *     try (Lease lease = fencegate.lock("tables/orders/").waitUpTo(ofMinutes(5)).acquire()) {
 *         lease.write("tables/orders/manifest.json", manifest);
 *     }
 * }
 * }</pre>
 */
public final class Fencegate extends Editor implements AutoCloseable {
    private static final Duration UPDATE_WAIT = Duration.ofSeconds(30);

    private final Session session;
    private final FileCalls files;
    private final String owner;

    private Fencegate(Session session, String owner) {
        this.session = session;
        this.files = new FileCalls(session, null);
        this.owner = owner;
    }

    /** With several URLs, a request that one cannot answer goes to the next. Nothing is sent until the first request. */
    public static Fencegate connect(URI... urls) {
        return builder(List.of(urls)).build();
    }

    public static Builder builder(List<URI> urls) {
        return new Builder(urls);
    }

    /** A lock on all of the names. One that ends in {@code /} holds everything below it. */
    public LockRequest lock(String... names) {
        return lock(List.of(names));
    }

    public LockRequest lock(Collection<String> names) {
        names.forEach(name -> FencegateException.validated(() -> new LockName(name)));
        return new LockRequest(session, List.copyOf(names), new LockRequest.Terms(owner, true));
    }

    /**
     * Locks the file, waiting up to 30 seconds, and reads, changes, writes and releases it. The function runs once. An
     * absent file reads as no bytes. Gives what was written.
     */
    public byte[] update(String path, UnaryOperator<byte[]> change) {
        return lock(path).waitUpTo(UPDATE_WAIT).call(lease -> lease.update(path, change));
    }

    /** Works under a lease that someone else renews and releases, such as {@code fencegate run}. */
    public Lease borrow(String token) {
        return Lease.borrowed(session, FencegateException.validated(() -> Token.parse(token)));
    }

    /** Reads without a lease. The file may change right afterwards, so do not base a write on it. */
    public Optional<FileContent> read(String path) {
        return files.read(path);
    }

    /** As {@link #read}, but streams. Close the result. */
    public Optional<FileStream> open(String path) {
        return files.open(path);
    }

    /** The files whose paths start with the prefix, in byte order. Pages are fetched as the stream is used. */
    public Stream<FileListing.Entry> list(String prefix) {
        return listPages(prefix).flatMap(page -> page.files().stream());
    }

    /** As {@link #list}, but page by page. A page also names what the store holds and Fencegate cannot serve. */
    public Stream<FileListing> listPages(String prefix) {
        return pages("prefix=" + Urls.encode(prefix));
    }

    /** As {@link #listPages}, but one level only: what lies below a further slash is given as a folder. */
    public Stream<FileListing> listFolder(String prefix) {
        return pages("delimiter=/&prefix=" + Urls.encode(prefix));
    }

    private Stream<FileListing> pages(String query) {
        Function<String, FileListing> page = cursor ->
                session.transport.json(new Call("GET", "files?" + query + "&cursor=" + cursor), FileListing.class);
        return Stream.iterate(
                        Optional.of(page.apply("")),
                        Optional::isPresent,
                        last -> last.map(FileListing::cursor).map(page))
                .map(Optional::orElseThrow);
    }

    public Inspector inspect() {
        return new Inspector(session.transport);
    }

    @Override
    byte[] send(String method, String path, String query, Content content) {
        return files.edit(method, path, query, content);
    }

    /** Leaves every election and releases every lease that is still open. */
    @Override
    public void close() {
        session.close();
    }

    /** The options of a connection. */
    public static final class Builder {
        private final Endpoints gateways;
        private Endpoints lockServices;
        private @Nullable SSLContext sslContext;
        private @Nullable String apiKey;
        private RetryPolicy retries = RetryPolicy.DEFAULT;
        private Duration timeout = Duration.ofSeconds(30);
        private @Nullable String owner;

        private Builder(List<URI> urls) {
            gateways = new Endpoints(urls);
            lockServices = new Endpoints(urls);
            apiKey(System.getenv("FENCEGATE_API_KEY"));
        }

        /** Where the lock service runs, if that is apart from the gateways. */
        public Builder lockService(List<URI> urls) {
            lockServices = new Endpoints(urls);
            return this;
        }

        /** {@code FENCEGATE_API_KEY} by default. */
        public Builder apiKey(@Nullable String key) {
            if (key != null && !key.strip().matches("\\p{Graph}*")) {
                throw new IllegalArgumentException("The API key has a space or a character that no key has");
            }
            apiKey = key == null || key.isBlank() ? null : key.strip();
            return this;
        }

        public Builder retries(RetryPolicy policy) {
            retries = policy;
            return this;
        }

        /** How long one attempt may make no progress. 30 seconds by default. */
        public Builder timeout(Duration limit) {
            if (limit.toMillis() < 1) {
                throw new IllegalArgumentException("The timeout must be positive");
            }
            timeout = limit;
            return this;
        }

        /**
         * Trusts the certificates in this PEM file, in place of the JVM's own.
         *
         * @throws SetupException if the file cannot be read or holds no certificate
         */
        public Builder caFile(Path pemFile) {
            return sslContext(Tls.trusting(pemFile));
        }

        /** Sets up TLS in any other way, such as with a client certificate. */
        public Builder sslContext(SSLContext context) {
            sslContext = context;
            return this;
        }

        /** The default owner of leases. */
        public Builder owner(String name) {
            owner = name;
            return this;
        }

        public Fencegate build() {
            var servers = new Transport.Servers(gateways, lockServices, apiKey);
            var transport = new Transport(servers, sslContext, timeout, retries::pauseAfter, FencegateException::of);
            return new Fencegate(new Session(transport, retries), owner != null ? owner : thisProcess());
        }

        private static String thisProcess() {
            String host;
            try {
                host = InetAddress.getLocalHost().getHostName();
            } catch (UnknownHostException unresolved) {
                host = System.getenv().getOrDefault("HOSTNAME", "unknown");
            }
            return "%.16s@%.64s:%s"
                    .formatted(
                            System.getProperty("user.name"),
                            host,
                            ProcessHandle.current().pid());
        }
    }
}

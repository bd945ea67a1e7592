package io.fencegate.client;

import io.fencegate.internal.Tls;
import io.fencegate.internal.http.Endpoints;
import io.fencegate.internal.http.Failure;
import io.fencegate.internal.http.Transport;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.LockName;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.Token;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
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

    /**
     * A client with the default options. Nothing is sent until the first request. With several URLs, a request that one
     * cannot answer goes to the next.
     *
     * @throws IllegalArgumentException if there is no URL, or one is not that of an HTTP server
     */
    public static Fencegate connect(URI... urls) {
        return builder(List.of(urls)).build();
    }

    /**
     * As {@link #connect}, with options.
     *
     * @throws IllegalArgumentException if there is no URL, or one is not that of an HTTP server
     */
    public static Builder builder(List<URI> urls) {
        return new Builder(urls);
    }

    /**
     * Describes a lock on all of the names. One that ends in {@code /} holds everything below it. Nothing is locked
     * until the result is {@linkplain LockRequest#acquire acquired}.
     *
     * @throws FencegateException with {@code BAD_PATH}, if a name is not a valid path or folder
     */
    public LockRequest lock(String... names) {
        return lock(List.of(names));
    }

    /** As {@link #lock(String...)}. */
    public LockRequest lock(Collection<String> names) {
        names.forEach(name -> FencegateException.validated(() -> new LockName(name)));
        return new LockRequest(session, List.copyOf(names), new LockRequest.Terms(owner, true));
    }

    /**
     * Locks the file, waiting up to 30 seconds, and reads, changes, writes and releases it. The function runs once, and
     * an absent file reads as no bytes. It fails as {@link Lease#update} does.
     *
     * @return what was written
     * @throws LockBusyException if the file stayed locked
     */
    public byte[] update(String path, UnaryOperator<byte[]> change) {
        LockRequest.Terms terms = new LockRequest.Terms(owner, true);
        terms.wait = UPDATE_WAIT;
        return new Update(session, path, terms).run(change);
    }

    /**
     * Works under a lease that someone else renews and releases, such as {@code fencegate run}. Whether it is live
     * shows at its first request.
     *
     * @throws FencegateException with {@code BAD_TOKEN}, if the text is not a token
     */
    public Lease borrow(String token) {
        return Lease.borrowed(session, FencegateException.validated(() -> Token.parse(token)));
    }

    /**
     * Reads a whole file without a lease. Empty if there is none. The file may change right afterwards, so do not base
     * a write on it.
     *
     * @throws UnavailableException if no server could answer
     */
    public Optional<FileContent> read(String path) {
        return files.read(path);
    }

    /** As {@link #read}, but streams. Close the result. */
    public Optional<FileStream> open(String path) {
        return files.open(path);
    }

    /**
     * The files whose paths start with the prefix, in byte order. Pages are fetched as the stream is used, so using it
     * can fail too. Every file that exists throughout appears exactly once.
     *
     * @throws UnavailableException if no server could answer
     */
    public Stream<FileListing.Entry> list(String prefix) {
        return listPages(prefix).flatMap(page -> page.files().stream());
    }

    /** As {@link #list}, but page by page. A page also names what the store holds and Fencegate cannot serve. */
    public Stream<FileListing> listPages(String prefix) {
        return files.pages(prefix, "", UnaryOperator.identity());
    }

    /**
     * As {@link #listPages}, and with the markers that S3 tools leave for folders. Each is listed first in its folder, as the file
     * {@value io.fencegate.protocol.FilePath#MARKER}, and can be copied and deleted under that path.
     */
    public Stream<FileListing> listWithMarkers(String prefix) {
        return files.pages(prefix, "&markers=true", UnaryOperator.identity());
    }

    /** As {@link #listPages}, but one level only: what lies below a further slash is given as a folder. */
    public Stream<FileListing> listFolder(String prefix) {
        return files.pages(prefix, "&delimiter=/", UnaryOperator.identity());
    }

    /**
     * Credentials with which any S3 client works as this client's API key. Each change takes its file's lease for itself, so
     * it respects every lock. They cannot fence a caller who pauses: for that, use {@link Lease#s3Credentials}.
     *
     * @throws UnavailableException if no gateway could answer
     */
    public S3Credentials s3Credentials() {
        return files.s3Credentials();
    }

    /** Gives the operator's view of leases, fences, events and histories. */
    public Inspector inspect() {
        return new Inspector(session.transport);
    }

    @Override
    String send(String path, @Nullable String kind, Content content) {
        return files.edit(path, kind, content);
    }

    /**
     * Leaves every election and releases every lease that is still open. It never throws: a lease that cannot be
     * released runs out.
     */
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

        /**
         * Where the lock service runs, if that is apart from the gateways.
         *
         * @throws IllegalArgumentException if there is no URL, or one is not that of an HTTP server
         */
        public Builder lockService(List<URI> urls) {
            lockServices = new Endpoints(urls);
            return this;
        }

        /**
         * The key to send, or null for none. It is {@code FENCEGATE_API_KEY} by default.
         *
         * @throws IllegalArgumentException if it has a character that no key has
         */
        public Builder apiKey(@Nullable String key) {
            if (key != null && !key.strip().matches("\\p{Graph}*")) {
                throw new IllegalArgumentException("The API key has a space or a character that no key has");
            }
            apiKey = key == null || key.isBlank() ? null : key.strip();
            return this;
        }

        /** How requests are repeated. {@link RetryPolicy#DEFAULT} by default. */
        public Builder retries(RetryPolicy policy) {
            retries = policy;
            return this;
        }

        /**
         * How long one attempt may make no progress. 30 seconds by default.
         *
         * @throws IllegalArgumentException if it is under a millisecond
         */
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

        /** Makes the client. Nothing is sent until its first request. */
        public Fencegate build() {
            var servers = new Transport.Servers(gateways, lockServices, apiKey, Failure::isOutage);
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

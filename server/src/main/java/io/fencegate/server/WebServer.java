package io.fencegate.server;

import io.fencegate.common.MemoryBudget;
import io.fencegate.protocol.SetupException;
import io.fencegate.server.http.Access;
import io.fencegate.server.http.ConnectionMemory;
import io.fencegate.server.http.Draining;
import io.fencegate.server.http.PemFiles;
import io.fencegate.server.http.Problems;
import io.fencegate.server.http.SlowClients;
import io.fencegate.server.resilience.Metrics;
import io.fencegate.server.resilience.QueuedBulkhead;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.config.RoutesConfig;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Javalin and Jetty, set up so that paths, headers and bodies pass through unchanged. */
final class WebServer {
    /** Beyond those that the bulkheads and the memory budget can tie up, so that there is always a thread to refuse with. */
    private static final int SPARE_THREADS = 128;

    private static final int CONNECTIONS_BESIDE_WAITERS = 6000;

    private final Settings settings;
    private final MemoryBudget memory;
    private final Draining draining = new Draining();
    private final Javalin javalin;

    WebServer(
            Settings settings,
            Access access,
            Metrics metrics,
            MemoryBudget memory,
            List<Consumer<RoutesConfig>> routes) {
        this.settings = settings;
        this.memory = memory;
        Problems problems = new Problems(metrics);
        QueuedBulkhead uploads = new QueuedBulkhead("uploads", settings.transferLimits(), metrics.registry());
        javalin = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.startup.startupWatcherEnabled = false;
            config.http.compressionStrategy = CompressionStrategy.NONE;
            config.http.responseBufferSize = 2048; // allocated for each JSON answer
            config.http.prefer405over404 = true;
            config.router.ignoreTrailingSlashes = false;
            draining.setHandler(new SlowClients(uploads, settings.clientTimeout, memory));
            configureJetty(config, problems);
            config.routes.before(access::admit);
            config.routes.get(
                    "/metrics",
                    context -> context.contentType("text/plain; version=0.0.4").result(metrics.scrape()));
            routes.forEach(group -> group.accept(config.routes));
            problems.addTo(config);
        });
        try {
            javalin.start();
        } catch (RuntimeException e) {
            javalin.stop();
            throw e instanceof SetupException setup
                    ? setup
                    : new SetupException("Cannot listen on " + settings.host + ":" + settings.port, e);
        }
    }

    private void configureJetty(JavalinConfig config, Problems problems) {
        int stores = settings.replica == null ? 1 : 2;
        QueuedThreadPool threads = new QueuedThreadPool(
                stores * settings.storageLimits.threads()
                        + settings.lockLimits.threads()
                        + 2 * settings.transferLimits().threads()
                        + settings.listingLimits(memory).threads()
                        + SPARE_THREADS,
                8);
        threads.setName("fencegate-http");
        config.jetty.threadPool = threads;
        config.jetty.modifyServer(server -> {
            server.setHandler(draining);
            server.setErrorHandler(problems.forJetty());
            server.addBean(connectionLimit(server));
        });
        // The routes validate the raw path themselves, and nothing else maps it to a file.
        config.jetty.modifyServletContextHandler(
                context -> context.getServletHandler().setDecodeAmbiguousURIs(true));
        config.jetty.addConnector(this::connector);
    }

    /** At the limit, idle connections are closed as soon as a silent client's would be. */
    private NetworkConnectionLimit connectionLimit(Server server) {
        var limit = new NetworkConnectionLimit(
                Math.min(
                        settings.maxWaiters + CONNECTIONS_BESIDE_WAITERS,
                        ConnectionMemory.limit(memory, settings.tlsKey != null)),
                server);
        limit.setEndPointIdleTimeout(settings.clientTimeout.toMillis());
        return limit;
    }

    private Connector connector(Server server, HttpConfiguration http) {
        http.setUriCompliance(UriCompliance.UNSAFE);
        http.setSendServerVersion(false);
        http.setIdleTimeout(settings.clientTimeout.toMillis());
        http.setRequestHeaderSize(16 * 1024);
        http.setMaxResponseHeaderSize(32 * 1024);
        // The header cache changes the case of a Content-Type, and costs each connection tens of kilobytes.
        http.setHeaderCacheCaseSensitive(true);
        http.setHeaderCacheSize(0);
        ServerConnector connector;
        if (settings.tlsCertificate != null && settings.tlsKey != null) {
            http.addCustomizer(new SecureRequestCustomizer(false));
            connector = new ServerConnector(
                    server,
                    PemFiles.serverContext(settings.tlsCertificate, settings.tlsKey),
                    new HttpConnectionFactory(http));
        } else {
            connector = new ServerConnector(server, new HttpConnectionFactory(http));
        }
        connector.addEventListener(new ConnectionMemory(memory));
        connector.setHost(settings.host);
        connector.setPort(settings.port);
        connector.setAcceptQueueSize(4096);
        connector.setIdleTimeout(settings.idleTimeout.toMillis());
        return connector;
    }

    URI uri() {
        String host = settings.host.contains(":") ? "[" + settings.host + "]" : settings.host;
        return URI.create((settings.tlsKey == null ? "http" : "https") + "://" + host + ":" + javalin.port());
    }

    List<String> routes() {
        return javalin.unsafe.internalRouter.allHttpHandlers().stream()
                .map(route -> route.endpoint)
                .filter(endpoint -> endpoint.method.isHttpMethod())
                .map(endpoint -> endpoint.method.name() + " " + endpoint.path)
                .toList();
    }

    void drainAndStop(Duration patience) {
        draining.drain(patience);
        javalin.stop();
    }
}

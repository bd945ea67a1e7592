package io.fencegate.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.fencegate.common.ApiKeys;
import io.fencegate.common.Keyring;
import io.fencegate.internal.Threads;
import io.fencegate.internal.Tls;
import io.fencegate.server.http.PemFiles;
import io.fencegate.server.resilience.Metrics;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server's own files that are read again when they change: the auth file and certificates. */
final class OwnFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OwnFiles.class);
    private static final long EVERY_MS = 500;

    private final ScheduledExecutorService looks = Threads.scheduler("own-files", 1);
    private final Metrics metrics;

    OwnFiles(Metrics metrics) {
        this.metrics = metrics;
    }

    Keyring keyring(Path authFile) {
        return new Keyring(watch("auth", List.of(authFile), () -> ApiKeys.load(authFile)));
    }

    /** New connections get the new certificate, and open ones go on. */
    SslContextFactory.Server serverContext(Path certificate, Path key) {
        SslContextFactory.Server context = new SslContextFactory.Server();
        watch("tls", List.of(certificate, key), () -> PemFiles.loadInto(context, certificate, key));
        return context;
    }

    /** A client context that trusts the certificates which the file has at the time of each handshake. */
    SSLContext trusting(Path caFile) {
        return Tls.trusting(watch("ca", List.of(caFile), () -> Tls.trustManager(caFile))::current);
    }

    private <T> WatchedFiles<T> watch(String name, List<Path> files, Supplier<T> load) {
        WatchedFiles<T> watched = new WatchedFiles<>(files, load);
        metrics.watchFile(name, watched::isFailing);
        Runnable look = () -> {
            try {
                watched.refresh();
            } catch (RuntimeException bug) {
                LOG.error("Could not read {} again", files.get(0), bug);
            }
        };
        var unused = looks.scheduleWithFixedDelay(look, EVERY_MS, EVERY_MS, MILLISECONDS);
        return watched;
    }

    @Override
    public void close() {
        looks.shutdown();
    }
}

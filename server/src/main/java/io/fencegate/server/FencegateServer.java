package io.fencegate.server;

import io.fencegate.common.Keyring;
import io.fencegate.common.MemoryBudget;
import io.fencegate.common.S3Keys;
import io.fencegate.common.S3Settings;
import io.fencegate.common.StoreSettings;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.Gateway;
import io.fencegate.gateway.Intents;
import io.fencegate.gateway.KeyChanges;
import io.fencegate.gateway.LeaseChecks;
import io.fencegate.gateway.LeaseStoreClaim;
import io.fencegate.gateway.Leases;
import io.fencegate.gateway.edit.Edits;
import io.fencegate.gateway.multipart.MultipartUploads;
import io.fencegate.gateway.multipart.UploadSweeper;
import io.fencegate.internal.Threads;
import io.fencegate.locks.LockService;
import io.fencegate.locks.store.Command;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.TemporaryException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.s3.S3Door;
import io.fencegate.server.audit.AuditLog;
import io.fencegate.server.http.Health;
import io.fencegate.server.http.LoopbackOnly;
import io.fencegate.server.http.OpenPages;
import io.fencegate.server.resilience.CallLimits;
import io.fencegate.server.resilience.Metrics;
import io.fencegate.server.resilience.QueuedBulkhead;
import io.fencegate.server.resilience.ResiliencePolicy;
import io.fencegate.server.resilience.ResilientFileStore;
import io.fencegate.server.resilience.ResilientLeaseStore;
import io.fencegate.storage.BucketPrefix;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.SharedNote;
import io.fencegate.v1.V1Door;
import io.fencegate.web.FrontDoor;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running lock service, gateway, or both. In a test:
 *
 * <pre>{@code
 * try (FencegateServer server = FencegateServer.embedded(tempFolder)) {
 *     Fencegate fencegate = Fencegate.connect(server.uri());
 * }
 * }</pre>
 */
public final class FencegateServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FencegateServer.class);

    private final Settings settings;
    private final MemoryBudget memory = MemoryBudget.ofHeap();
    private final Metrics metrics = new Metrics(memory);
    private final OwnFiles ownFiles = new OwnFiles(metrics);
    private final Health health = new Health();
    private final OpenPages pages = new OpenPages(health, metrics);
    private final V1Door api;
    private final List<FrontDoor> doors;
    private final List<Runnable> onDrain = new ArrayList<>();
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final WebServer web;

    private FencegateServer(Settings settings) {
        this.settings = settings;

        // First, so that a mistake in the settings is reported before any store is touched.
        LoopbackOnly keyless = settings.authFile == null ? new LoopbackOnly(settings.host) : null;
        parts.push(ownFiles);
        try {
            Keyring keys = settings.authFile == null ? null : ownFiles.keyring(settings.authFile);
            SslContextFactory.Server tls = settings.tlsCertificate == null || settings.tlsKey == null
                    ? null
                    : ownFiles.serverContext(settings.tlsCertificate, settings.tlsKey);
            AuditLog audit = new AuditLog(settings.auditFile);
            metrics.watchFile("audit", audit::isFailing);
            api = new V1Door(keys);
            doors = new ArrayList<>(List.of(api, pages));
            Leases leases = settings.locks != null ? startLockService(settings.locks) : connectToLockService();

            if (settings.storage != null) {
                if (keys != null && keys.file().current().s3Secret().isEmpty()) {
                    LOG.warn(
                            "{} has no s3Secret, so S3 credentials work only at this gateway and until it stops.",
                            settings.authFile);
                }
                startGateway(settings.storage, leases, new S3Keys(keys));
            }
            web = new WebServer(settings, tls, keyless, metrics, audit, memory, doors);
        } catch (RuntimeException e) {
            closeParts();
            throw e;
        }
    }

    /** Starts a server, or throws a {@link SetupException} that says in one line why it cannot. */
    public static FencegateServer start(Settings settings) {
        return new FencegateServer(settings);
    }

    /** A server for tests: files in the folder, leases in memory, on a free loopback port. */
    public static FencegateServer embedded(Path folder) {
        return start(new Settings()
                .listen("127.0.0.1:0")
                .storage(folder.toAbsolutePath().toString())
                .locks("memory"));
    }

    private Leases startLockService(String location) {
        LeaseStore store = Stores.leases(location, settings, memory);
        ResiliencePolicy policy = policy("locks", () -> store.execute(new Command.Sweep()), settings.lockLimits);
        health.watch("locks", policy.health());
        LockService locks = new LockService(new ResilientLeaseStore(store, policy), settings.maxWaiters, memory);
        parts.push(locks);
        onDrain.add(locks::dismissWaiters);
        metrics.watchWaiters(locks::waiting);
        String place = Stores.placeOfLeases(location, settings);
        api.serve(locks, place);
        return new InProcessLeases(locks, place);
    }

    private Leases connectToLockService() {
        Settings.RemoteLocks remote = settings.remoteLocks;
        if (remote == null) {
            throw new SetupException("A server needs either a lease store or the URL of a lock service.");
        }
        RemoteLeases leases = new RemoteLeases(
                remote,
                remote.caFile() == null ? null : ownFiles.trusting(remote.caFile()),
                settings.lockLimits.timeout(),
                ping -> policy("locks", ping, settings.lockLimits));
        health.watch("locks", leases.health());
        try {
            leases.ping();
        } catch (ProblemException e) {
            // It may just be starting too, and plain reads work without it.
            LOG.warn("Fenced requests are refused until {} answers. {}", remote, e.getMessage());
        }
        return leases;
    }

    private void startGateway(String location, Leases leases, S3Keys s3Keys) {
        BucketPrefix place = Stores.bucketPrefix(location, settings.s3Bucket);
        Duration timeout = settings.storageLimits.timeout();

        QueuedBulkhead listings = new QueuedBulkhead("listings", settings.listingLimits(memory), metrics.registry());
        var files = new StoreSettings(location, settings.s3, timeout, memory);
        ResilientFileStore store = resilient("storage", Stores.files(files, check -> {}), listings);
        String root;
        try {
            root = store.markRoot();
        } catch (ProblemException e) {
            throw new SetupException("Cannot use " + location, e);
        }
        FileStore replica = null;
        if (settings.replica != null) {
            var copy = new StoreSettings(settings.replica, S3Settings.at(settings.replicaS3Endpoint), timeout, memory);
            replica = resilient("replica", Stores.replica(copy), listings);
            checkReplica(replica);
        }
        Housekeeping housekeeping = new Housekeeping();
        parts.push(housekeeping);
        Runnable requireOwnLeases = store.leaseStoreNote()
                .map(note -> claim(location, note, leases, housekeeping))
                .orElse(() -> {});
        Intents intents = new Intents(store, leases, root, Secrets::random, housekeeping::execute);
        housekeeping.repeat(
                "settle the intents of ended leases", settings.settleEvery, settings.settleEvery, intents::settleAll);
        housekeeping.sweep(
                "collect fences", settings.keepFences, () -> store.collect(settings.keepFences, leases::isUnused));
        LeaseChecks checks = new LeaseChecks(store, leases, intents, InstantSource.system(), requireOwnLeases);
        Edits edits =
                new Edits(store, leases, checks, settings.editHandlers, memory, Edits.TIMEOUT, metrics::editBatch);
        parts.push(edits);
        health.watch("storage", store.health());

        Gateway gateway = new Gateway(store, replica, checks);
        api.serve(gateway, edits, s3Keys, place);
        if (leases instanceof InProcessLeases own) {
            api.serve(own.locks(), gateway);
        }

        // An S3 client could not tell an outdated answer of the replica from a true one.
        CredentialGateway forS3 = new CredentialGateway(new Gateway(store, null, checks), checks);
        KeyChanges keyChanges = new KeyChanges(leases, forS3);
        parts.push(keyChanges);
        MultipartUploads uploads = new MultipartUploads(store.uploadArea(), forS3);
        UploadSweeper sweeper = new UploadSweeper(store.uploadArea(), leases);
        housekeeping.sweep(
                "clear abandoned uploads", settings.keepUploads, () -> sweeper.clearAbandoned(settings.keepUploads));
        housekeeping.repeat("clear the uploads of ended leases", settings.settleEvery, settings.settleEvery, () -> {
            requireOwnLeases.run();
            sweeper.clearEnded();
        });
        doors.add(0, new S3Door(s3Keys, place, forS3, keyChanges, uploads, pages::hasPageFor));
    }

    /** Gives what fails while the root belongs to other leases. A lock service that is down is asked by the first request. */
    private Runnable claim(String location, SharedNote note, Leases leases, Housekeeping housekeeping) {
        LeaseStoreClaim claim = new LeaseStoreClaim(note, leases, settings.takeOver);
        try {
            claim.require();
        } catch (TemporaryException e) {
            LOG.debug("Cannot tell yet which leases the storage uses", e);
        } catch (ProblemException e) {
            throw new SetupException("Cannot use " + location + ". " + e.getMessage());
        }
        if ("memory".equals(settings.locks)) {
            parts.push(claim::giveUp);
        }
        health.downWhile(claim::isRefused);
        housekeeping.repeat("serve " + location, settings.settleEvery, settings.settleEvery, () -> {
            claim.check();
            claim.require();
        });
        return claim::require;
    }

    /** A replica that is down must not keep the gateway from starting. One that is set up wrongly would never help. */
    private static void checkReplica(FileStore replica) {
        try {
            replica.ping();
        } catch (TemporaryException e) {
            LOG.warn("The replica does not answer yet: {}", e.getMessage());
        } catch (ProblemException e) {
            throw new SetupException("Cannot use the replica", e);
        }
    }

    private ResilientFileStore resilient(String name, FileStore store, QueuedBulkhead listings) {
        parts.push(store);
        return new ResilientFileStore(store, policy(name, store::ping, settings.storageLimits), listings, memory);
    }

    private ResiliencePolicy policy(String name, Runnable ping, CallLimits limits) {
        return new ResiliencePolicy(name, ping, limits, settings.breaker, metrics.registry());
    }

    public URI uri() {
        return web.uri();
    }

    /** Each route as a method and a path pattern. */
    List<String> routes() {
        return Stream.concat(api.routeNames(), pages.routeNames()).toList();
    }

    /** Fails readiness, sends waiters elsewhere, lets open requests finish, and stops. Leases stay in their store. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            health.stopping();
            Threads.sleep(settings.shutdownDelay);
            onDrain.forEach(Runnable::run);
            web.drainAndStop(settings.drainTimeout);
            closeParts();
        }
    }

    private void closeParts() {
        for (AutoCloseable part : parts) {
            try {
                part.close();
            } catch (Exception e) {
                LOG.warn("Could not close {}", part.getClass().getSimpleName(), e);
            }
        }
    }
}

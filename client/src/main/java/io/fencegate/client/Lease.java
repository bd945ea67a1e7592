package io.fencegate.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.fencegate.internal.http.Call;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.protocol.LeaseRequests;
import io.fencegate.protocol.S3Credentials;
import io.fencegate.protocol.Token;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A held lock, and the way to its files. Every read carries the token. Every write also carries an Idempotency-Key,
 * and If-Match for the version that this lease last saw, so a retried or delayed write can never undo a later one.
 *
 * <p>It is safe to use from several threads. It renews itself until it is closed or lost.
 */
public final class Lease extends Editor implements AutoCloseable {
    private static final int VERSIONS_KEPT = 10_000;
    private static final Duration RELEASE_TIMEOUT = Duration.ofSeconds(3);
    private static final RetryPolicy RELEASE_RETRIES =
            new RetryPolicy(3, Duration.ofMillis(25), Duration.ofMillis(100));

    private final Session session;
    private final Token token;
    private final List<String> names;
    private final LockRequest.Terms terms;
    private final LeaseTimer timer;
    private final Renewer renewer;
    private final FileCalls files;
    private final long grantedAt = System.nanoTime();
    private volatile boolean keepCancelled;

    private final Runnable closer = this::abandon;

    private boolean owned;

    /** The ETag of each path as last seen; empty for no file. A path that is not here is looked up first. */
    private final Map<String, Optional<String>> seen =
            Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true) {
                @Override
                protected boolean removeEldestEntry(Map.Entry<String, Optional<String>> eldest) {
                    return size() > VERSIONS_KEPT;
                }
            });

    private Lease(Session session, Token token, List<String> names, LockRequest.Terms terms) {
        this.session = session;
        this.token = token;
        this.names = names;
        this.terms = terms;
        this.timer = new LeaseTimer(session, token.number());
        this.renewer = new Renewer(session, token, timer, terms);
        this.files = new FileCalls(session, token);
    }

    static Lease granted(Session session, LeaseInfo grant, long sentAt, LockRequest.Terms terms) {
        Lease lease = new Lease(session, grant.ownToken(), grant.names(), terms);
        lease.owned = true;
        session.register(lease.closer);
        lease.timer.confirm(grant, sentAt, terms.maxHold.isPresent());
        lease.renewer.start();
        return lease;
    }

    static Lease borrowed(Session session, Token token) {
        return new Lease(session, token, List.of(), new LockRequest.Terms("", false));
    }

    /** The token, secret included, for a child process or a plain HTTP call. Do not log it. */
    public String token() {
        return token.text();
    }

    /** Higher than that of every earlier lease. Give it to other systems, so that they can fence too. */
    public long number() {
        return token.number();
    }

    /** The names that it holds. None are known for a {@linkplain Fencegate#borrow borrowed} lease. */
    public List<String> names() {
        return names;
    }

    /**
     * Whether the lease is still held, by this machine's clock. It turns false before anyone else can be granted the
     * names, unless the lease was revoked or the lock state lost. It sends no request.
     */
    public boolean isHeld() {
        return timer.isHeld();
    }

    /** Why the lease was lost, if it was. A release is no loss. */
    public Optional<LossReason> loss() {
        return timer.loss();
    }

    /** Calls the listener once, on a background thread, when the lease is lost or if it already is. */
    public void onLost(Consumer<LossReason> listener) {
        timer.onLost(listener);
    }

    /**
     * Renews the lease now, and from now on, for this long.
     *
     * @throws LeaseLostException if the lease is over
     * @throws UnavailableException if no server could answer
     * @throws IllegalArgumentException unless the time is from 100 ms to a day
     */
    public void extend(Duration ttl) {
        renewer.renew(LockRequest.validTtl(ttl), session.retries);
    }

    /**
     * Reads the whole file. From now on no older lease can change it, or create it. Empty if there is no file.
     *
     * @throws LeaseLostException if the lease is over
     * @throws UnavailableException if no server could answer
     * @throws FencegateException with {@code NOT_COVERED}, if the lease does not hold the path
     */
    public Optional<FileContent> read(String path) {
        Optional<FileContent> file = whileHeld(() -> files.read(path));
        seen.put(path, file.map(found -> found.version().etag()));
        return file;
    }

    /** As {@link #read}, but streams. Close the result. */
    public Optional<FileStream> open(String path) {
        Optional<FileStream> file = whileHeld(() -> files.open(path));
        seen.put(path, file.map(found -> found.version().etag()));
        return file;
    }

    /** As {@link #read}, but without the bytes. */
    public Optional<FileVersion> stat(String path) {
        Optional<FileVersion> version = whileHeld(() -> files.stat(path));
        seen.put(path, version.map(FileVersion::etag));
        return version;
    }

    /**
     * As {@link Fencegate#list}, but fenced: from its first page on, no older lease can change anything in this lease's folders.
     *
     * @throws LeaseLostException if the lease is over, also from the stream when it fetches a page
     */
    public Stream<FileListing.Entry> list(String prefix) {
        return listPages(prefix).flatMap(page -> page.files().stream());
    }

    /** As {@link Fencegate#listPages}, and fenced as {@link #list} is. */
    public Stream<FileListing> listPages(String prefix) {
        return files.pages(prefix, "", page -> () -> whileHeld(page));
    }

    /** As {@link Fencegate#listWithMarkers}, and fenced as {@link #list} is. */
    public Stream<FileListing> listWithMarkers(String prefix) {
        return files.pages(prefix, "&markers=true", page -> () -> whileHeld(page));
    }

    /** As {@link Fencegate#listFolder}, and fenced as {@link #list} is. */
    public Stream<FileListing> listFolder(String prefix) {
        return files.pages(prefix, "&delimiter=/", page -> () -> whileHeld(page));
    }

    /**
     * Credentials with which any S3 client works under this lease. They end with it, and can only read outside its names.
     *
     * @throws LeaseLostException if the lease is over
     * @throws UnavailableException if no gateway could answer
     */
    public S3Credentials s3Credentials() {
        return whileHeld(files::s3Credentials);
    }

    /** No path starts with a slash, so this listing costs the store nothing. */
    void settleFolders() {
        whileHeld(() -> files.page("files?prefix=/"));
    }

    /** As {@link #write(String, Content)}, with these bytes. */
    public void write(String path, byte[] bytes) {
        write(path, Content.of(bytes));
    }

    /** As {@link #write(String, Content)}, with the {@linkplain Content#of(Path) content of a local file}. */
    public void write(String path, Path localFile) {
        write(path, Content.of(localFile));
    }

    /**
     * Replaces or creates the file. Once this returns, the write is whole and durable. After any exception but the
     * last, nothing was written.
     *
     * @throws LeaseLostException if the lease is over
     * @throws FileChangedException if the file has changed since this lease saw it
     * @throws UnavailableException if no server could answer
     * @throws FencegateException if the lease does not hold the path, or the store refuses for good
     * @throws OutcomeUnknownException if the write may have applied
     */
    public void write(String path, Content content) {
        replace(path, content, lastSeen(path));
    }

    void replace(String path, Content content, Optional<String> expected) {
        seen.put(path, Optional.of(whileHeld(() -> files.put(path, content, expected))));
    }

    /**
     * Reads, applies the function once, and writes. An absent file reads as no bytes. It fails as {@link #write(String,
     * Content)} does, or with what the function throws.
     *
     * @return what was written
     */
    public byte[] update(String path, UnaryOperator<byte[]> change) {
        Optional<FileContent> old = read(path);
        byte[] bytes = change.apply(old.map(FileContent::bytes).orElse(new byte[0]));
        replace(
                path,
                Content.replacing(old, bytes),
                old.map(found -> found.version().etag()));
        return bytes;
    }

    /** Deletes the file. It succeeds if there is none, and fails as {@link #write(String, Content)} does. */
    public void delete(String path) {
        Optional<String> expected = lastSeen(path);
        whileHeld(() -> {
            files.delete(path, expected);
            return true;
        });
        seen.put(path, Optional.empty());
    }

    /**
     * Replaces or creates the target with the source's bytes and attributes, which do not pass through this client. A new
     * file also gets the source's protections. The lease must hold the target, and need not hold the source. It fails as
     * {@link #write(String, Content)} does, and with {@code NOT_FOUND} if there is no source.
     */
    public void copy(String source, String target) {
        copy(
                source,
                new FileCalls(session, null).stat(source).map(FileVersion::size).orElse(0L),
                target);
    }

    void copy(String source, long size, String target) {
        Optional<String> expected = lastSeen(target);
        seen.put(target, Optional.of(whileHeld(() -> files.copy(source, size, target, expected))));
    }

    /**
     * Makes an old version the file's present one again, with the bytes and attributes that it had. The versions in between
     * stay. It fails as {@link #write(String, Content)} does, with {@code NOT_FOUND} if there is no such version, and with
     * {@code STORE_REFUSED} unless the store is a versioned bucket.
     *
     * @param version from the file's {@linkplain Inspector#history history}
     */
    public void restore(String path, String version) {
        Optional<String> expected = lastSeen(path);
        seen.put(path, Optional.of(whileHeld(() -> files.restore(path, version, expected))));
    }

    /**
     * {@linkplain #copy Copies} the file and then deletes the source. The lease must hold both. It is not atomic: after a
     * failure or a crash the file may be in both places, but never in neither.
     */
    public void move(String source, String target) {
        Optional<FileVersion> version = stat(source);
        copy(source, version.map(FileVersion::size).orElse(0L), target);
        whileHeld(() -> {
            files.delete(source, version.map(FileVersion::etag));
            return true;
        });
        seen.put(source, Optional.empty());
    }

    /**
     * {@linkplain #copy Copies} every file below one folder to the same place below another, several at a time. It stops at
     * the first failure, and what was done stays.
     *
     * @return how many files there were
     * @throws FencegateException with {@code BAD_REQUEST} if one folder holds the other, and at the end with
     *     {@code BAD_PATH} if the source holds something that Fencegate cannot serve, such as a link
     */
    public long copyFolder(String source, String target) {
        return new FolderWork(this, source).into(target, (file, to) -> copy(file.path(), file.size(), to));
    }

    /** As {@link #copyFolder}, but {@linkplain #move moves} each file. */
    public long moveFolder(String source, String target) {
        return new FolderWork(this, source).into(target, (file, to) -> move(file.path(), to));
    }

    /** {@linkplain #delete Deletes} every file below the folder, and otherwise behaves as {@link #copyFolder} does. */
    public long deleteFolder(String folder) {
        return new FolderWork(this, folder).forEach(file -> delete(file.path()));
    }

    @Override
    String send(String path, @Nullable String kind, Content content) {
        String answer = whileHeld(() -> files.edit(path, kind, content));
        seen.remove(path);
        return answer;
    }

    private Optional<String> lastSeen(String path) {
        return Optional.ofNullable(seen.get(path)).orElseGet(() -> stat(path).map(FileVersion::etag));
    }

    <T> T whileHeld(Supplier<T> request) {
        timer.requireHeld();
        try {
            return request.get();
        } catch (FencegateException e) {
            if ((e instanceof OutcomeUnknownException ? e.getCause() : e) instanceof LeaseLostException lost) {
                timer.lose(lost.reason());
            }
            throw e;
        }
    }

    /** Says that the job has failed, so that the release frees every name in spite of {@link LockRequest#keepFor}. */
    public void cancelKeep() {
        keepCancelled = true;
    }

    /**
     * Asks the lock service whether the lease is still live. Unlike {@link #isHeld}, this also finds a revocation that no
     * renewal has noticed yet.
     *
     * @return the names that it holds
     * @throws LeaseLostException if it is over
     * @throws UnavailableException if the lock service could not be asked
     */
    public List<String> verify() {
        Call check = new Call("POST", "leases/check")
                .token(token)
                .timeout(RELEASE_TIMEOUT)
                .retries(RELEASE_RETRIES::pauseAfter);
        List<String> held =
                whileHeld(() -> session.transport.json(check, LeaseInfo.class)).names();
        timer.requireHeld();
        return held;
    }

    /**
     * Ends the lease. Does nothing if it was released before.
     *
     * @throws LeaseLostException if it had been lost
     * @throws UnavailableException if the lock service could not be told; the lease then runs out by itself
     */
    public void release() {
        if (!forget()) {
            return;
        }
        Optional<LossReason> loss = timer.loss();
        long keepMs =
                keepCancelled ? 0 : terms.keepFor.toMillis() - NANOSECONDS.toMillis(System.nanoTime() - grantedAt);
        boolean keeps = keepMs > 0;
        // A body costs both sides a second packet.
        Call request = keeps
                ? Call.post(
                        "leases/release",
                        new LeaseRequests.Release(keepMs, names.size() > 1 ? names.subList(0, 1) : null))
                : new Call("POST", "leases/release");
        RetryPolicy retries = loss.isPresent() ? RetryPolicy.NONE : keeps ? session.retries : RELEASE_RETRIES;
        Call call = request.token(token).timeout(RELEASE_TIMEOUT).retries(retries::pauseAfter);
        // A job that was interrupted must still give its lock back.
        boolean interrupted = Thread.interrupted();
        try {
            if (keeps) {
                session.transport.send(call);
            } else {
                session.shared.release(call, token);
            }
        } catch (FencegateException e) {
            // An attempt that failed may still have released it.
            if (loss.isEmpty()
                    && !(e instanceof LeaseLostException && (call.attempts() > 1 || call.wentUnanswered()))) {
                throw e;
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        if (loss.isPresent()) {
            timer.requireHeld();
        }
    }

    /** Releases the lease, unless it is borrowed. Never throws, so it cannot hide a job's result or exception. */
    @Override
    public void close() {
        boolean reported = timer.loss().isPresent();
        try {
            if (owned) {
                release();
            }
        } catch (RuntimeException e) {
            Session.LOG.log(
                    reported ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING,
                    "Could not release lease " + token + ": " + e.getMessage());
        }
    }

    /** A lease that is still open when its client closes has not finished its job. */
    private void abandon() {
        cancelKeep();
        close();
    }

    @Override
    public String toString() {
        return "lease " + token + " on " + names;
    }

    /** Stops renewing and watching it, and tells no server. False if that was done before. */
    boolean forget() {
        if (!timer.release()) {
            return false;
        }
        renewer.stop();
        session.unregister(closer);
        return true;
    }
}

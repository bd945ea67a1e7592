package io.fencegate.server;

import io.fencegate.common.MemoryBudget;
import io.fencegate.locks.blob.AzureBlob;
import io.fencegate.locks.blob.BlobLeaseStore;
import io.fencegate.locks.blob.S3Blob;
import io.fencegate.locks.redis.RedisLeaseStore;
import io.fencegate.locks.redis.RedisUrl;
import io.fencegate.locks.store.LeaseStore;
import io.fencegate.locks.table.LocalLeaseStore;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.SetupException;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.hdfs.HdfsStore;
import io.fencegate.storage.local.LocalStore;
import io.fencegate.storage.s3.S3Location;
import io.fencegate.storage.s3.S3Store;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Opens the store that a location names. Each failure is a {@link SetupException}. */
public final class Stores {
    private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):/.*", Pattern.DOTALL);

    private Stores() {}

    public static boolean isFolder(String location) {
        return scheme(location).isEmpty();
    }

    /** Opens and closes a file store, and tells {@code passed} of each check that it passes. */
    public static void check(String location, @Nullable URI s3Endpoint, Duration timeout, Consumer<String> passed) {
        try (FileStore store = files(
                location,
                s3Endpoint == null ? null : Settings.httpUrl("--s3-endpoint", s3Endpoint),
                timeout,
                MemoryBudget.ofHeap(),
                passed)) {
            store.ping();
            passed.accept("the store answers");
        }
    }

    static FileStore files(
            String location, @Nullable URI s3Endpoint, Duration timeout, MemoryBudget memory, Consumer<String> passed) {
        return switch (scheme(location)) {
            case "" -> LocalStore.open(folder("--storage", location));
            case "s3" -> S3Store.open(S3Location.parse(location, s3Endpoint), timeout, passed);
            case "hdfs" -> HdfsStore.open(location, timeout, memory);
            default ->
                throw new SetupException("--storage takes a folder, s3://bucket/prefix or hdfs://namenode/path, not "
                        + scheme(location) + "://.");
        };
    }

    static FileStore replica(String location, @Nullable URI s3Endpoint, Duration timeout, MemoryBudget memory) {
        return switch (scheme(location)) {
            case "" -> LocalStore.openReplica(folder("--replica", location));
            case "s3" -> S3Store.openReplica(S3Location.parse(location, s3Endpoint), timeout);
            case "hdfs" -> HdfsStore.openReplica(location, timeout, memory);
            default ->
                throw new SetupException("--replica takes a folder, s3://bucket/prefix or hdfs://namenode/path, not "
                        + scheme(location) + "://.");
        };
    }

    static LeaseStore leases(String location, Settings settings, MemoryBudget memory) {
        Duration timeout = settings.lockBounds.timeout();
        String scheme = scheme(location);
        if (location.equals("memory")) {
            return LocalLeaseStore.inMemory(InstantSource.system(), memory);
        } else if (scheme.isEmpty()) {
            return LocalLeaseStore.inFolder(
                    leaseFolder(location, settings.storage), settings.namespace, InstantSource.system(), memory);
        } else if (scheme.startsWith("redis")) {
            return RedisLeaseStore.open(RedisUrl.parse(location), settings.namespace, timeout);
        } else if (scheme.equals("s3")) {
            return BlobLeaseStore.open(
                    S3Blob.open(location, settings.s3Endpoint, settings.namespace, timeout), timeout);
        } else if (scheme.equals("azure")) {
            return BlobLeaseStore.open(
                    AzureBlob.open(
                            location, System.getenv("AZURE_STORAGE_CONNECTION_STRING"), settings.namespace, timeout),
                    timeout);
        }
        throw new SetupException(
                "--locks takes a folder, memory, or a redis://, s3:// or azure:// URL, not " + scheme + "://.");
    }

    /** Among the files, the lease database could be read and overwritten through the file API. */
    private static Path leaseFolder(String location, @Nullable String storage) {
        Path folder = folder("--locks", location);
        if (storage != null && isFolder(storage)) {
            Path files = resolved(folder("--storage", storage));
            if (resolved(folder).startsWith(files) && !resolved(folder).startsWith(files.resolve(FilePath.RESERVED))) {
                throw new SetupException(
                        "--locks " + location + " lies inside --storage " + storage + ". Choose a folder outside it.");
            }
        }
        return folder;
    }

    private static Path resolved(Path folder) {
        try {
            return folder.toFile().getCanonicalFile().toPath();
        } catch (IOException e) {
            throw new SetupException("Cannot use the folder " + folder, e);
        }
    }

    /** A URL without its scheme, or a tilde that no shell expanded, must not silently become a private folder. */
    private static Path folder(String option, String location) {
        if (location.isBlank() || location.matches("[^/]*:[^/]*(/.*)?|~.*")) {
            throw new SetupException(
                    option
                            + " is neither a URL with a scheme nor a plain folder name. Write a folder as ./name or /full/path.");
        }
        return Path.of(location);
    }

    private static String scheme(String location) {
        Matcher url = SCHEME.matcher(location);
        return url.matches() ? url.group(1) : "";
    }
}

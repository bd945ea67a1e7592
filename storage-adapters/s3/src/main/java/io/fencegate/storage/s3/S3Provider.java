package io.fencegate.storage.s3;

import io.fencegate.common.Blob;
import io.fencegate.common.StoreSettings;
import io.fencegate.storage.BucketPrefix;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.FileStoreProvider;
import java.util.Optional;
import java.util.function.Consumer;

/** Opens files, or a single blob, at {@code s3://bucket/prefix}. */
public final class S3Provider implements FileStoreProvider, Blob.Provider {
    @Override
    public String scheme() {
        return "s3";
    }

    @Override
    public FileStore open(StoreSettings settings, Consumer<String> passed) {
        return S3Store.open(location(settings), settings.timeout(), passed);
    }

    @Override
    public FileStore openReplica(StoreSettings settings) {
        return S3Store.openReplica(location(settings), settings.timeout());
    }

    @Override
    public Blob open(StoreSettings settings, String key) {
        return S3Blob.open(location(settings), key, settings.timeout());
    }

    @Override
    public Optional<BucketPrefix> bucketPrefix(String location) {
        S3Location parsed = S3Location.parse(location, null);
        return Optional.of(new BucketPrefix(parsed.bucket(), parsed.prefix()));
    }

    private static S3Location location(StoreSettings settings) {
        return S3Location.parse(settings.location(), settings.s3Endpoint());
    }
}

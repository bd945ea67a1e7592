package io.fencegate.storage.azure;

import io.fencegate.common.Blob;
import io.fencegate.common.StoreSettings;

/** Opens a blob at {@code azure://container/prefix}, with the credentials in {@code AZURE_STORAGE_CONNECTION_STRING}. */
public final class AzureProvider implements Blob.Provider {
    @Override
    public String scheme() {
        return "azure";
    }

    @Override
    public Blob open(StoreSettings settings, String key) {
        return AzureBlob.open(
                settings.location(), System.getenv("AZURE_STORAGE_CONNECTION_STRING"), key, settings.timeout());
    }
}

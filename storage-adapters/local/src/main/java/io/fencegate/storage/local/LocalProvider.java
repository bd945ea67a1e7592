package io.fencegate.storage.local;

import io.fencegate.common.StoreSettings;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.FileStoreProvider;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Opens files in a local folder. */
public final class LocalProvider implements FileStoreProvider {
    @Override
    public String scheme() {
        return "";
    }

    @Override
    public FileStore open(StoreSettings settings, Consumer<String> passed) {
        return LocalStore.open(Path.of(settings.location()));
    }

    @Override
    public FileStore openReplica(StoreSettings settings) {
        return LocalStore.openReplica(Path.of(settings.location()));
    }
}

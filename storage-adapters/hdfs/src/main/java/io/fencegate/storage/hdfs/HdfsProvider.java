package io.fencegate.storage.hdfs;

import io.fencegate.common.StoreSettings;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.FileStoreProvider;
import java.util.function.Consumer;

/** Opens files at {@code hdfs://namenode/path}. */
public final class HdfsProvider implements FileStoreProvider {
    @Override
    public String scheme() {
        return "hdfs";
    }

    @Override
    public FileStore open(StoreSettings settings, Consumer<String> passed) {
        return HdfsStore.open(settings.location(), settings.timeout(), settings.memory());
    }

    @Override
    public FileStore openReplica(StoreSettings settings) {
        return HdfsStore.openReplica(settings.location(), settings.timeout(), settings.memory());
    }
}

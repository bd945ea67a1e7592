package io.fencegate.storage.local;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.CollectorContract;
import io.fencegate.storage.FileStore;
import io.fencegate.testing.DirectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

class LocalCollectorTest extends CollectorContract {
    @Override
    protected DirectStore.Kind kind() {
        return DirectStore.Kind.LOCAL;
    }

    @Override
    protected FileStore open(DirectStore root) {
        return LocalStore.open(Path.of(root.location()));
    }

    @Override
    protected long stateSize() throws IOException {
        try (Stream<Path> all = Files.walk(Path.of(direct.location(), FilePath.RESERVED))) {
            return all.count();
        }
    }

    /** One for each first byte of a path's hash. */
    @Override
    protected int fixedFolders() {
        return 256;
    }
}

package io.fencegate.server.resilience;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Body;
import io.fencegate.storage.UploadArea;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** An upload area behind its store's {@link ResiliencePolicy} and limits. */
record ResilientUploadArea(UploadArea area, ResilientFileStore limits) implements UploadArea {
    @Override
    public void put(String upload, FilePath target, Body body, Supplier<String> name) {
        limits.beginWrite(body).last(() -> {
            area.put(upload, target, body, name);
            return true;
        });
    }

    @Override
    public Optional<InputStream> open(String upload, String name) {
        return limits.policy().call("open", () -> area.open(upload, name));
    }

    @Override
    public List<Item> items(String upload) {
        return limits.listing(() -> area.items(upload));
    }

    @Override
    public List<String> uploads(String prefix) {
        return limits.listing(() -> area.uploads(prefix));
    }

    @Override
    public void remove(String upload) {
        limits.run("delete", () -> area.remove(upload));
    }
}

package io.fencegate.server.resilience;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Body;
import io.fencegate.storage.UploadArea;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An upload area behind its store's {@link ResiliencePolicy} and limits. */
record ResilientUploadArea(UploadArea area, ResilientFileStore limits) implements UploadArea {
    @Override
    public void put(
            String upload,
            FilePath target,
            @Nullable FilePath source,
            Map<String, String> s3Headers,
            Body body,
            Supplier<String> name) {
        limits.beginWrite(body).last(() -> {
            area.put(upload, target, source, s3Headers, body, name);
            return true;
        });
    }

    @Override
    public Optional<InputStream> open(String upload, String name) {
        return limits.policy().call("open", () -> area.open(upload, name));
    }

    @Override
    public List<Item> items(String upload, String prefix) {
        // Only a listing of all parts is long.
        return prefix.isEmpty()
                ? limits.listing(() -> area.items(upload, prefix))
                : limits.policy().call("list", () -> area.items(upload, prefix));
    }

    @Override
    public List<String> uploads(String prefix) {
        return limits.listing(() -> area.uploads(prefix));
    }

    @Override
    public void removeItem(String upload, String name) {
        limits.run("delete", () -> area.removeItem(upload, name));
    }

    @Override
    public void remove(String upload) {
        limits.run("delete", () -> area.remove(upload));
    }
}

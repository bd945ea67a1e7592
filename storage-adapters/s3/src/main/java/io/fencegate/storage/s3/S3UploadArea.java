package io.fencegate.storage.s3;

import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Limits;
import io.fencegate.storage.Body;
import io.fencegate.storage.S3Headers;
import io.fencegate.storage.Span;
import io.fencegate.storage.UploadArea;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Each item of an upload is an object of its own. A client's upload is never an upload of the store's: the client could
 * abort it under a running completion, and AWS orders uploads by their start.
 */
record S3UploadArea(Bucket bucket, Consumer<FilePath> requireChangeable) implements UploadArea {
    static String key(String upload, String name) {
        return FOLDER + upload + "/" + name;
    }

    @Override
    public void put(
            String upload,
            FilePath target,
            @Nullable FilePath source,
            Map<String, String> s3Headers,
            Body body,
            Supplier<String> name) {
        requireChangeable.accept(target);
        ObjectProtections.requireKeepsTags(bucket.profile(), target.key(), s3Headers.getOrDefault(S3Headers.TAGS, ""));
        Map<String, String> kept =
                Encryption.stronger(encryptionOf(target), source == null ? Map.of() : encryptionOf(source));
        bucket.putWhole(() -> key(upload, name.get()), body, Encryption.asked(kept, bucket.encryptionFor(s3Headers)));
    }

    private Map<String, String> encryptionOf(FilePath file) {
        Bucket.StoredObject object = bucket.head(file.key()).object();
        return object == null ? Map.of() : bucket.encryption(object);
    }

    @Override
    public Optional<InputStream> open(String upload, String name) {
        return bucket.open(key(upload, name), Span.ALL).map(Bucket.Download::content);
    }

    @Override
    public List<Item> items(String upload, String prefix) {
        int start = key(upload, "").length();
        return list(key(upload, prefix)).stream()
                .map(Bucket.Listed::object)
                .filter(Objects::nonNull)
                .map(object -> new Item(object.path().substring(start), object.size(), object.modified()))
                .toList();
    }

    @Override
    public List<String> uploads(String prefix) {
        return list(FOLDER + prefix).stream()
                .filter(listed -> listed.object() == null)
                .map(folder ->
                        folder.key().substring(FOLDER.length(), folder.key().length() - 1))
                .toList();
    }

    private List<Bucket.Listed> list(String prefix) {
        List<Bucket.Listed> found = new ArrayList<>();
        String token = null;
        do {
            Bucket.Page page = bucket.list(
                    prefix,
                    true,
                    new Bucket.Start(null, token),
                    Math.min(Limits.PAGE_SIZE, MOST_LISTED - found.size()));
            found.addAll(page.keys());
            token = page.token();
        } while (token != null && found.size() < MOST_LISTED);
        return found;
    }

    @Override
    public void removeItem(String upload, String name) {
        bucket.purge(key(upload, name));
    }

    @Override
    public void remove(String upload) {
        bucket.purge(key(upload, ""));
    }
}

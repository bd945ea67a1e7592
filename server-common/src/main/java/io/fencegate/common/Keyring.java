package io.fencegate.common;

import io.fencegate.protocol.internal.Secrets;
import java.util.Optional;
import java.util.function.Function;

/** Knows API keys and S3 credentials by the auth file as it is now. */
public record Keyring(Reloadable<ApiKeys> file) {
    /** The caller whose key this is. Fails with {@code unauthorized} if it has expired. */
    public Optional<Caller> find(String key) {
        String hash = Secrets.sha256Hex(key);
        return lookUp(keys -> keys.withHash(hash));
    }

    /** A key that has just been made works at once, because the file is read again before one is called unknown. */
    <T> Optional<T> lookUp(Function<ApiKeys, Optional<T>> question) {
        return question.apply(file.current()).or(() -> {
            file.refresh();
            return question.apply(file.current());
        });
    }
}

package io.fencegate.storage;

import io.fencegate.internal.Lazy;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a write, with what is kept about them.
 *
 * @param digests asked only once the body has ended
 */
public record DigestedBody(Body body, Supplier<Digests> digests) {
    /** A body whose MD5 is computed on its way, unless it lies in the store already. */
    public static DigestedBody of(Body body) {
        if (body instanceof Body.Streamed streamed) {
            return hashing(streamed.open(), content -> new Body.Streamed(content, streamed.length()), null);
        }
        return new DigestedBody(
                body,
                Lazy.of(() -> body instanceof Body.Bytes whole
                        ? Digests.of(HexFormat.of().formatHex(Digests.newMd5().digest(whole.bytes())), null)
                        : Digests.NONE));
    }

    static DigestedBody hashing(
            InputStream content, Function<InputStream, Body> asBody, Digests.@Nullable Checksum checksum) {
        MessageDigest md5 = Digests.newMd5();
        Lazy<Digests> digests = Lazy.of(() -> Digests.of(HexFormat.of().formatHex(md5.digest()), checksum));
        return new DigestedBody(asBody.apply(new DigestInputStream(content, md5)), digests);
    }
}

package io.fencegate.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.internal.Secrets;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts the writer in an object's metadata, which S3 sends to every reader of the object. The secret is kept in
 * {@code _fencegate/}, whose fence records name the writers anyway. This is a stored format: see {@code docs/formats.md}.
 */
final class WriterCipher {
    private static final int TAG_BYTES = 16;

    /** Each version has a key of its own, which encrypts one text, so the nonce need not vary. */
    private static final GCMParameterSpec NONCE = new GCMParameterSpec(8 * TAG_BYTES, new byte[12]);

    private volatile byte @Nullable [] secret;

    /** Until this is called, no writer is stored or read. */
    void use(String rootSecret) {
        secret = rootSecret.getBytes(UTF_8);
    }

    /** How many bytes of text fit into so many characters once they are encrypted. */
    static int bytesThatFit(int characters) {
        return characters * 3 / 4 - TAG_BYTES;
    }

    Optional<String> encrypt(String writeId, String text) {
        return run(Cipher.ENCRYPT_MODE, writeId, text.getBytes(UTF_8))
                .map(Base64.getUrlEncoder().withoutPadding()::encodeToString);
    }

    /** Empty unless it was encrypted for this write, in this storage root. */
    Optional<String> decrypt(String writeId, String encrypted) {
        byte[] bytes;
        try {
            bytes = Base64.getUrlDecoder().decode(encrypted);
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
        return bytes.length < TAG_BYTES
                ? Optional.empty()
                : run(Cipher.DECRYPT_MODE, writeId, bytes).map(text -> new String(text, UTF_8));
    }

    private Optional<byte[]> run(int mode, String writeId, byte[] input) {
        byte[] known = secret;
        if (known == null) {
            return Optional.empty();
        }
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, new SecretKeySpec(Secrets.hmac(known, writeId), "AES"), NONCE);
            return Optional.of(cipher.doFinal(input));
        } catch (AEADBadTagException notOurs) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java platform has AES-GCM", e);
        }
    }
}

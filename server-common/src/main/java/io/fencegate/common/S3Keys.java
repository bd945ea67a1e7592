package io.fencegate.common;

import static io.fencegate.protocol.ProblemCode.UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.protocol.LeaseDigest;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Secrets;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes S3 credentials, and knows them again without having stored them. The access key id names the API key, and the
 * lease if there is one. The secret is an HMAC of that id and the API key's hash, so every server with the same auth file
 * can work it out.
 */
public final class S3Keys {
    private static final Pattern ID =
            Pattern.compile("FG1([0-9A-F]{6})(?:-([1-9][0-9]{0,15})-([\\w-]{22}))?\\.([\\w.@-]{1,64})");

    private final @Nullable ApiKeys keys;
    private final byte[] secret;

    /** Tells credentials that were made under another secret from forged ones, for a better message. */
    private final String fingerprint;

    /** Without keys, or without a secret among them, the credentials work only at this server and until it stops. */
    public S3Keys(@Nullable ApiKeys keys) {
        this.keys = keys;
        this.secret = Optional.ofNullable(keys)
                .flatMap(ApiKeys::s3Secret)
                .orElseGet(() -> Secrets.random() + Secrets.random())
                .getBytes(UTF_8);
        this.fingerprint = HexFormat.of().withUpperCase().formatHex(Secrets.hmac(secret, "fingerprint"), 0, 3);
    }

    /** The identity of new credentials. The caller must have shown the lease's token. */
    public Identity issue(Caller caller, @Nullable Token token) {
        String lease = token == null ? "" : "-" + token.number() + "-" + token.leaseId();
        return identify("FG1" + fingerprint + lease + "." + caller.name());
    }

    /**
     * Whom the id claims to stand for. Only a signature with its {@linkplain #secretOf secret} proves that.
     *
     * @throws RefusedException with {@code unauthorized}, if this server gives out no such id
     */
    public Identity identify(String accessKeyId) {
        Matcher parts = ID.matcher(accessKeyId);
        if (!parts.matches()) {
            throw UNAUTHORIZED.because(
                    "This access key id is not one of Fencegate's. Get credentials from 'fencegate run --s3' or 'fencegate s3-credentials'.");
        }
        if (!parts.group(1).equals(fingerprint)) {
            throw UNAUTHORIZED.because(
                    "These credentials were made by another server, or before a restart. Get new ones. They last only among servers whose auth files have the same s3Secret.");
        }
        String name = parts.group(4);
        Caller caller = (keys == null ? Optional.of(Caller.ANYONE) : keys.named(name))
                .filter(known -> known.name().equals(name))
                .orElseThrow(() -> UNAUTHORIZED.because("The API key of these credentials does not exist."));
        return new Identity(
                accessKeyId,
                caller,
                parts.group(2) == null ? null : new LeaseDigest(Long.parseLong(parts.group(2)), parts.group(3)));
    }

    /** The secret access key. It has the hash in it, so that a new API key of the same name does not revive old credentials. */
    public String secretOf(Identity identity) {
        String hash = keys == null ? "" : keys.hashOf(identity.caller());
        return HexFormat.of().formatHex(Secrets.hmac(secret, identity.accessKeyId() + "\n" + hash), 0, 20);
    }
}

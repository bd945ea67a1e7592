package io.fencegate.common;

import static io.fencegate.protocol.ProblemCode.UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.protocol.LeaseDigest;
import io.fencegate.protocol.RefusedException;
import io.fencegate.protocol.Token;
import io.fencegate.protocol.internal.Secrets;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes S3 credentials, and knows them again without having stored them. The access key id names the API key, and the
 * lease if there is one, and has a digest of the host name at which it was asked for. The secret is an HMAC of that id and the API key's hash, so every server with the same auth file
 * can work it out, and a new API key of the same name does not revive old credentials.
 */
public final class S3Keys {
    private static final Pattern ID =
            Pattern.compile("FG1[0-9A-F]{6}(H[0-9A-F]{6})?(?:-([1-9][0-9]{0,15})-([\\w-]{22}))?\\.([\\w.@-]{1,64})");

    private static final Pattern NO_DOMAIN = Pattern.compile("[0-9.]+|\\[.*|localhost");

    private final @Nullable Keyring keyring;
    private final String ownSecret = Secrets.random() + Secrets.random();

    /** Whom credentials stand for, and the secret access key whose signature proves that. */
    public record Credentials(Identity identity, String secret) {
        @Override
        public String toString() {
            return identity.toString();
        }
    }

    /** An API key and the secret of all credentials, from one version of the auth file. */
    private record Issuer(Caller caller, String keyHash, String secret) {
        /** Tells credentials that were made under another secret from forged ones, for a better message. */
        String fingerprint() {
            return HexFormat.of().withUpperCase().formatHex(Secrets.hmac(secret.getBytes(UTF_8), "fingerprint"), 0, 3);
        }

        Credentials credentials(String hostTag, @Nullable LeaseDigest lease) {
            String id = "FG1" + fingerprint() + hostTag
                    + (lease == null ? "" : "-" + lease.number() + "-" + lease.leaseId()) + "." + caller.name();
            return new Credentials(
                    new Identity(id, caller, lease),
                    HexFormat.of().formatHex(Secrets.hmac(secret.getBytes(UTF_8), id + "\n" + keyHash), 0, 20));
        }
    }

    /** Without keys, or without a secret among them, the credentials work only at this server and until it stops. */
    public S3Keys(@Nullable Keyring keyring) {
        this.keyring = keyring;
    }

    /** New credentials, for a caller who has reached this server at that host, and has shown the lease's token. */
    public Credentials issue(Caller caller, @Nullable Token token, String host) {
        Issuer issuer = issuer(caller.name());
        if (issuer.caller().role() != caller.role()
                || !issuer.caller().prefixes().equals(caller.prefixes())) {
            throw UNAUTHORIZED.because("The API key '%s' has just been changed. Ask again.", caller.name());
        }
        return issuer.credentials(
                NO_DOMAIN.matcher(host).matches() ? "" : tagOf(host), token == null ? null : LeaseDigest.of(token));
    }

    private static String tagOf(String host) {
        return "H"
                + Secrets.sha256Hex(host.toLowerCase(Locale.ROOT))
                        .substring(0, 6)
                        .toUpperCase(Locale.ROOT);
    }

    /** Whether the id says that it was asked for at this host name, which is then one of the gateway's own. */
    public static boolean wasIssuedAt(String accessKeyId, String host) {
        Matcher parts = ID.matcher(accessKeyId);
        return parts.matches() && tagOf(host).equals(parts.group(1));
    }

    /**
     * Whom the id claims to stand for. Only a signature with its secret proves that.
     *
     * @throws RefusedException with {@code unauthorized}, if this server gives out no such id, or its API key has expired
     */
    public Credentials identify(String accessKeyId) {
        Matcher parts = ID.matcher(accessKeyId);
        if (!parts.matches()) {
            throw UNAUTHORIZED.because(
                    "This access key id is not one of Fencegate's. Get credentials from 'fencegate run --s3' or 'fencegate s3-credentials'.");
        }
        Credentials known = issuer(parts.group(4))
                .credentials(
                        requireNonNullElse(parts.group(1), ""),
                        parts.group(2) == null
                                ? null
                                : new LeaseDigest(Long.parseLong(parts.group(2)), parts.group(3)));
        if (!known.identity().accessKeyId().equals(accessKeyId)) {
            throw UNAUTHORIZED.because(
                    "These credentials were made by another server, or before a restart. Get new ones. They last only among servers whose auth files have the same s3Secret.");
        }
        return known;
    }

    private Issuer issuer(String name) {
        Optional<Issuer> found = keyring == null
                ? Optional.of(new Issuer(Caller.ANYONE, "", ownSecret))
                : keyring.lookUp(keys -> keys.hashOf(name)
                        .flatMap(hash -> keys.withHash(hash)
                                .map(caller ->
                                        new Issuer(caller, hash, keys.s3Secret().orElse(ownSecret)))));
        return found.orElseThrow(() -> UNAUTHORIZED.because("The API key of these credentials does not exist."));
    }
}

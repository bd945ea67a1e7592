package io.fencegate.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.fencegate.internal.Tls;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.Secrets;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.Certificate;
import java.security.interfaces.RSAKey;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** The server's TLS identity. */
public final class PemFiles {
    private PemFiles() {}

    /** Gives the context this identity, also while it is in use. After a {@link SetupException} it has its old one. */
    public static SslContextFactory.Server loadInto(SslContextFactory.Server context, Path certificate, Path key) {
        try {
            PrivateKey privateKey = privateKey(key);
            List<Certificate> chain = Tls.certificates(certificate);
            if (!belongTogether(privateKey, chain.get(0))) {
                throw new SetupException(
                        "The key in " + key + " is not that of the first certificate in " + certificate + ".");
            }
            String password = Secrets.random();
            KeyStore identity = KeyStore.getInstance("PKCS12");
            identity.load(null, null);
            identity.setKeyEntry("server", privateKey, password.toCharArray(), chain.toArray(Certificate[]::new));
            context.reload(changed -> {
                changed.setKeyStore(identity);
                changed.setKeyStorePassword(password);
            });
            return context;
        } catch (SetupException e) {
            throw e;
        } catch (Exception e) {
            throw new SetupException("Cannot use " + certificate + " and " + key + " for TLS", e);
        }
    }

    /** Otherwise the server would start, and fail every handshake. */
    private static boolean belongTogether(PrivateKey key, Certificate certificate) throws GeneralSecurityException {
        if (key instanceof RSAKey own) {
            return certificate.getPublicKey() instanceof RSAKey certified
                    && own.getModulus().equals(certified.getModulus());
        }
        Signature signature =
                Signature.getInstance(key.getAlgorithm().startsWith("EC") ? "SHA256withECDSA" : key.getAlgorithm());
        signature.initSign(key);
        signature.update(certificate.getEncoded());
        byte[] signed = signature.sign();
        try {
            signature.initVerify(certificate.getPublicKey());
            signature.update(certificate.getEncoded());
            return signature.verify(signed);
        } catch (InvalidKeyException | SignatureException anotherKind) {
            return false;
        }
    }

    private static PrivateKey privateKey(Path file) throws IOException {
        // A block must start its line, which a byte order mark before it would prevent.
        String text = Files.readString(file, ISO_8859_1).replace("-----BEGIN", "\n-----BEGIN");
        try (PEMParser pem = new PEMParser(new StringReader(text))) {
            for (Object block; (block = pem.readObject()) != null; ) {
                if ((block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
                        instanceof PrivateKeyInfo key) {
                    return new JcaPEMKeyConverter().getPrivateKey(key);
                }
            }
        }
        throw new SetupException(file + " holds no unencrypted private key in PEM form.");
    }
}

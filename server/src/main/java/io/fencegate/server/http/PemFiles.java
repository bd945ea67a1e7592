package io.fencegate.server.http;

import io.fencegate.protocol.Secrets;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** The server's TLS identity. */
public final class PemFiles {
    private PemFiles() {}

    public static SslContextFactory.Server serverContext(Path certificate, Path key) {
        try {
            String password = Secrets.random();
            KeyStore identity = KeyStore.getInstance("PKCS12");
            identity.load(null, null);
            identity.setKeyEntry(
                    "server",
                    privateKey(key),
                    password.toCharArray(),
                    Tls.certificates(certificate).toArray(Certificate[]::new));
            SslContextFactory.Server context = new SslContextFactory.Server();
            context.setKeyStore(identity);
            context.setKeyStorePassword(password);
            return context;
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new SetupException("Cannot use " + certificate + " and " + key + " for TLS", e);
        }
    }

    private static PrivateKey privateKey(Path file) throws IOException {
        try (PEMParser pem = new PEMParser(Files.newBufferedReader(file))) {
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

package io.fencegate.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.fencegate.protocol.SetupException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Certificates from PEM files. */
public final class Tls {
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----");

    private Tls() {}

    /** The certificates in a PEM file, in their order. Whatever else it holds, such as their key, is passed over. */
    public static List<Certificate> certificates(Path pemFile) {
        try {
            String blocks = CERTIFICATE
                    .matcher(Files.readString(pemFile, ISO_8859_1))
                    .results()
                    .map(MatchResult::group)
                    .collect(Collectors.joining("\n"));
            if (blocks.isEmpty()) {
                throw new SetupException(pemFile + " holds no certificate in PEM form.");
            }
            return List.copyOf(CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(blocks.getBytes(ISO_8859_1))));
        } catch (IOException | GeneralSecurityException e) {
            throw new SetupException("Cannot read the certificates in " + pemFile, e);
        }
    }

    /** A client context that trusts these certificates and no others. */
    public static SSLContext trusting(Path caFile) {
        return context(trustManager(caFile));
    }

    /** A client context that asks for its trust manager at each handshake. */
    public static SSLContext trusting(Supplier<X509TrustManager> current) {
        // Java wraps a plain X509TrustManager in one that also checks the host name and the algorithms.
        return context(new X509TrustManager() {
            @Override
            public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
                current.get().checkClientTrusted(chain, authType);
            }

            @Override
            public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
                current.get().checkServerTrusted(chain, authType);
            }

            @Override
            public X509Certificate[] getAcceptedIssuers() {
                return current.get().getAcceptedIssuers();
            }
        });
    }

    /** One that trusts these certificates and no others. */
    public static X509TrustManager trustManager(Path caFile) {
        try {
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            for (Certificate certificate : certificates(caFile)) {
                trusted.setCertificateEntry("ca" + trusted.size(), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(trusted);
            return (X509TrustManager) trust.getTrustManagers()[0];
        } catch (IOException | GeneralSecurityException e) {
            throw new SetupException("Cannot trust the certificates in " + caFile, e);
        }
    }

    private static SSLContext context(TrustManager trust) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {trust}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java platform has TLS", e);
        }
    }
}

package maidlink.link;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/**
 * Whom the mod believes: only the {@code pinned} certificate, if that is not null. Otherwise it is a certificate for
 * this host from one of these authorities, or with none, from Java's.
 */
record Tls(String host, List<Certificate> authorities, Certificate pinned) {
    /** What TLS allows as a server's name: no address, no underscore, and no dot at the end. */
    private static final Pattern SERVER_NAME = Pattern.compile("(?=.*[A-Za-z])[A-Za-z0-9.-]*[A-Za-z0-9]");

    /** The file and the certificate may be null. */
    static Tls read(String host, Path caFile, Certificate pinned) throws IOException, CertificateException {
        if (caFile == null || pinned != null) {
            return new Tls(host, List.of(), pinned);
        }
        try (InputStream in = Files.newInputStream(caFile)) {
            List<Certificate> certificates =
                    List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(in));
            if (certificates.isEmpty()) {
                throw new CertificateException("it is empty");
            }
            return new Tls(host, certificates, null);
        }
    }

    /** The client will ask for the host's name, and check for it, also when it dials one of the host's addresses. */
    HttpClient.Builder applyTo(HttpClient.Builder client) throws IOException, GeneralSecurityException {
        SSLContext real = pinned != null
                ? trusting(new Pinned(pinned))
                : authorities.isEmpty() ? SSLContext.getDefault() : trustingAuthorities();
        SSLParameters parameters = real.getDefaultSSLParameters();
        if (SERVER_NAME.matcher(host).matches()) {
            parameters.setServerNames(List.of(new SNIHostName(host)));
        }
        return client.sslParameters(parameters)
                .sslContext(new SSLContext(new ForHost(real, host), real.getProvider(), real.getProtocol()) {});
    }

    private SSLContext trustingAuthorities() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (Certificate certificate : authorities) {
            store.setCertificateEntry("ca" + store.size(), certificate);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        return trusting(trust.getTrustManagers());
    }

    private static SSLContext trusting(TrustManager... managers) throws GeneralSecurityException {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, managers, null);
        return context;
    }

    /** Setting only the server name would not do: Java then also takes a certificate for the dialled address. */
    private static final class ForHost extends SSLContextSpi {
        private final SSLContext real;
        private final String host;

        ForHost(SSLContext real, String host) {
            this.real = real;
            this.host = host;
        }

        @Override
        protected SSLEngine engineCreateSSLEngine(String dialled, int port) {
            return real.createSSLEngine(host, port);
        }

        @Override
        protected SSLEngine engineCreateSSLEngine() {
            return real.createSSLEngine(host, -1);
        }

        @Override
        protected void engineInit(KeyManager[] keys, TrustManager[] trust, SecureRandom random) {
            throw new UnsupportedOperationException("it is set up already");
        }

        @Override
        protected SSLSocketFactory engineGetSocketFactory() {
            return real.getSocketFactory();
        }

        @Override
        protected SSLServerSocketFactory engineGetServerSocketFactory() {
            return real.getServerSocketFactory();
        }

        @Override
        protected SSLSessionContext engineGetServerSessionContext() {
            return real.getServerSessionContext();
        }

        @Override
        protected SSLSessionContext engineGetClientSessionContext() {
            return real.getClientSessionContext();
        }
    }
}

package maidlink.link;

import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import maidlink.config.Config;
import maidlink.text.Text;
import maidlink.wire.Limits;

/** Opens websockets with the JDK's client, and says in plain words why it could not. Only the link thread uses it. */
final class Dialer implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final List<Thread> receivers = new CopyOnWriteArrayList<>();
    private final ExecutorService executor = Executors.newSingleThreadExecutor(work -> {
        Thread thread = new Thread(Link.THREADS, work, "maidlink-receive");
        thread.setDaemon(true);
        receivers.removeIf(earlier -> earlier.getState() == Thread.State.TERMINATED);
        receivers.add(thread);
        return thread;
    });
    private HttpClient client;
    private List<Thread> clientThreads = List.of();
    private List<Certificate> trusted;

    WebSocket dial(Config config, WebSocket.Listener listener) throws LinkDown, InterruptedException {
        CompletableFuture<WebSocket> opening = client(config.caFile())
                .newWebSocketBuilder()
                .header("Authorization", "Bearer " + config.token())
                .subprotocols(Limits.SUBPROTOCOL)
                .connectTimeout(TIMEOUT)
                .buildAsync(config.url(), listener);
        try {
            WebSocket socket = opening.get(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            if (!Limits.SUBPROTOCOL.equals(socket.getSubprotocol())) {
                socket.abort();
                throw new LinkDown("what answers there does not speak " + Limits.SUBPROTOCOL + "; check the port");
            }
            return socket;
        } catch (ExecutionException error) {
            throw new LinkDown(explain(error));
        } catch (TimeoutException | InterruptedException error) {
            opening.thenAccept(WebSocket::abort);
            if (error instanceof InterruptedException stopped) {
                throw stopped;
            }
            throw new LinkDown(explain(error));
        }
    }

    static String explain(Throwable error) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable cause = error; cause != null && causes.size() < 20; cause = cause.getCause()) {
            causes.add(cause);
        }
        Predicate<Class<?>> causedBy = kind -> causes.stream().anyMatch(kind::isInstance);
        String detail = Text.describe(causes.get(causes.size() - 1));
        for (Throwable cause : causes) {
            if (cause instanceof WebSocketHandshakeException refusal) {
                int status = refusal.getResponse().statusCode();
                return status == 401
                        ? "the daemon refused the token or the server's name; both must be as in the daemon's config"
                        : "what answers there is not the daemon's [listen] address (HTTP " + status + ")";
            }
        }
        if (causedBy.test(UnresolvedAddressException.class)) {
            return "the host's name cannot be found";
        } else if (causedBy.test(HttpTimeoutException.class) || causedBy.test(TimeoutException.class)) {
            return "nothing answers there; check the address, and any firewall on the way";
        } else if (causedBy.test(ConnectException.class)) {
            return "nothing is listening there; start the daemon, and check [listen] in its config";
        } else if (causedBy.test(CertificateException.class)) {
            return "the daemon's certificate is not trusted for that host; set ca_file (" + detail + ")";
        } else if (causedBy.test(SSLException.class)) {
            return "TLS failed; if the daemon has no certificate, use ws:// (" + detail + ")";
        }
        return "the connection broke (" + detail + ")";
    }

    /** The client is kept between attempts, and made again only when the certificates in the file change. */
    private HttpClient client(Path caFile) throws LinkDown {
        try {
            List<Certificate> certificates = caFile == null ? List.of() : readCertificates(caFile);
            if (!certificates.equals(trusted)) {
                closeClient();
                HttpClient.Builder builder = HttpClient.newBuilder().executor(executor);
                if (caFile != null) {
                    builder.sslContext(trusting(certificates));
                }
                List<Thread> before = threads();
                client = builder.build();
                clientThreads = threads().stream()
                        .filter(thread ->
                                !before.contains(thread) && thread.getName().startsWith("HttpClient"))
                        .toList();
                trusted = certificates;
            }
            return client;
        } catch (IOException | GeneralSecurityException error) {
            throw new LinkDown("ca_file cannot be read as a PEM certificate (" + Text.describe(error) + ")");
        }
    }

    private static List<Certificate> readCertificates(Path file) throws IOException, CertificateException {
        try (InputStream in = Files.newInputStream(file)) {
            List<Certificate> certificates =
                    List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(in));
            if (certificates.isEmpty()) {
                throw new CertificateException("it is empty");
            }
            return certificates;
        }
    }

    private static SSLContext trusting(List<Certificate> certificates) throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (Certificate certificate : certificates) {
            store.setCertificateEntry("ca" + store.size(), certificate);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    private static List<Thread> threads() {
        Thread[] threads = new Thread[Link.THREADS.activeCount() + 8];
        return Arrays.asList(threads).subList(0, Link.THREADS.enumerate(threads));
    }

    /**
     * Java 17's client cannot be closed, and its thread would stay until a garbage collection. That thread is born
     * into the group of the thread that builds the client, and ends cleanly when it is interrupted.
     */
    private void closeClient() {
        client = null;
        trusted = null;
        clientThreads.forEach(Dialer::end);
    }

    @Override
    public void close() {
        closeClient();
        executor.shutdownNow();
        receivers.forEach(Dialer::end);
    }

    /** Waits a second at most, and goes on waiting if the link thread is interrupted, as it is when the server stops. */
    private static void end(Thread thread) {
        thread.interrupt();
        for (int waits = 0; waits < 1000 && thread.isAlive(); waits++) {
            try {
                thread.join(1);
            } catch (InterruptedException stopping) {
                // The link also has a flag for that.
            }
        }
    }
}

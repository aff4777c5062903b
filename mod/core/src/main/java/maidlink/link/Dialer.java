package maidlink.link;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import maidlink.config.Config;
import maidlink.link.Trouble.Kind;
import maidlink.text.Text;
import maidlink.wire.Limits;

/**
 * Opens websockets with the JDK's client. That client tries one way only: Java's proxy if there is one, and else the
 * host's first address. This tries the proxy, and then the addresses in turn. Only the link thread uses it.
 */
final class Dialer implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int MOST_ADDRESSES = 4;
    /** After these nobody has answered, so another way may still lead to the daemon. */
    private static final Set<Kind> UNREACHED = EnumSet.of(
            Kind.UNKNOWN_HOST,
            Kind.NO_ROUTE,
            Kind.NO_ANSWER,
            Kind.NOT_LISTENING,
            Kind.PROXY,
            Kind.TLS,
            Kind.HUNG_UP,
            Kind.BROKEN);

    /** Tells the client the way of the current attempt. */
    private static final class Way extends ProxySelector {
        volatile Proxy proxy = Proxy.NO_PROXY;

        @Override
        public List<Proxy> select(URI url) {
            return List.of(proxy);
        }

        @Override
        public void connectFailed(URI url, SocketAddress address, IOException error) {}
    }

    private final Way way = new Way();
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
    private Tls tls;

    WebSocket dial(Config config, WebSocket.Listener listener) throws LinkDown, InterruptedException {
        prepareClient(config);
        Proxy proxy = proxyFor(config.url());
        if (proxy.type() != Proxy.Type.HTTP) {
            return dialDirectly(config, listener);
        }
        Trouble proxied;
        try {
            return open(config.url(), proxy, config, listener);
        } catch (LinkDown down) {
            if (!UNREACHED.contains(down.trouble.kind())) {
                throw down;
            }
            proxied = down.trouble;
        }
        // A launcher hands the game the proxy that it downloads with, which is often off, or cannot see the LAN.
        try {
            return dialDirectly(config, listener);
        } catch (LinkDown down) {
            throw UNREACHED.contains(down.trouble.kind()) ? bothFailed(proxy, proxied, down.trouble) : down;
        }
    }

    private static Proxy proxyFor(URI url) {
        ProxySelector selector = ProxySelector.getDefault();
        if (selector == null || url.getHost() == null) {
            return Proxy.NO_PROXY;
        }
        return selector.select(URI.create(url.toString().replaceFirst("ws", "http"))).stream()
                .findFirst()
                .orElse(Proxy.NO_PROXY);
    }

    private static LinkDown bothFailed(Proxy proxy, Trouble proxied, Trouble direct) {
        InetSocketAddress at = (InetSocketAddress) proxy.address();
        String name = "Java's proxy " + at.getHostString() + ":" + at.getPort();
        String fault =
                switch (proxied.kind()) {
                    case NOT_LISTENING, NO_ROUTE, UNKNOWN_HOST -> " is off";
                    case PROXY -> " asks for a login, which the mod cannot give";
                    default -> " does not get through";
                };
        return new LinkDown(new Trouble(
                Kind.PROXY,
                name + fault + ", and without it " + direct.cause(),
                direct.cure() + "; or, if the daemon can only be reached through that proxy, mend the proxy"));
    }

    private WebSocket dialDirectly(Config config, WebSocket.Listener listener) throws LinkDown, InterruptedException {
        LinkDown first = null;
        for (URI url : directUrls(config)) {
            try {
                return open(url, Proxy.NO_PROXY, config, listener);
            } catch (LinkDown down) {
                Kind kind = down.trouble.kind();
                if (first != null && kind == Kind.WRONG_SERVICE && url != config.url()) {
                    throw new LinkDown(
                            new Trouble(
                                    kind,
                                    "the host's first address fails, and at " + url.getHost() + " "
                                            + down.trouble.cause(),
                                    "check the port; a reverse proxy that goes by the host's name must listen on that first address too"));
                } else if (!UNREACHED.contains(kind)) {
                    throw down;
                }
                first = first == null || says(down) > says(first) ? down : first;
            }
        }
        throw first;
    }

    /** Of several failures, that of the address where the attempt got furthest says the most. */
    private static int says(LinkDown down) {
        return switch (down.trouble.kind()) {
            case UNKNOWN_HOST, NO_ROUTE -> 0;
            case NO_ANSWER -> 1;
            case NOT_LISTENING -> 2;
            default -> 3;
        };
    }

    /**
     * The first address is dialled by name, so that a reverse proxy sees the name. The others, and all those of a name
     * with an underscore, which the JDK's client refuses, can only be dialled by number.
     */
    private List<URI> directUrls(Config config) throws LinkDown, InterruptedException {
        // A look-up cannot be interrupted, and the server must not wait for one when it stops.
        List<InetAddress> addresses = List.of(await(executor.submit(() -> InetAddress.getAllByName(config.host()))));
        InetAddress first = addresses.get(0);
        Stream<URI> others = addresses.stream()
                .skip(1)
                .sorted(Comparator.comparing(address -> address.getClass() == first.getClass())) // Other family first.
                .map(address -> at(address, config));
        return Stream.concat(Stream.of(config.url().getHost() == null ? at(first, config) : config.url()), others)
                .limit(MOST_ADDRESSES)
                .toList();
    }

    private static URI at(InetAddress address, Config config) {
        String number = address.getHostAddress().replaceFirst("%.*", "");
        String host = number.contains(":") ? "[" + number + "]" : number;
        URI url = config.url();
        String port = url.getRawAuthority().replaceFirst("^.*?(:\\d*)?$", "$1");
        return URI.create(url.getScheme() + "://" + host + port + url.getRawPath());
    }

    private WebSocket open(URI url, Proxy proxy, Config config, WebSocket.Listener listener)
            throws LinkDown, InterruptedException {
        way.proxy = proxy;
        CompletableFuture<WebSocket> opening = client.newWebSocketBuilder()
                .header("Authorization", "Bearer " + config.token())
                .subprotocols(Limits.SUBPROTOCOL)
                .connectTimeout(TIMEOUT)
                .buildAsync(url, listener);
        WebSocket socket;
        try {
            socket = await(opening);
        } catch (LinkDown | InterruptedException failed) {
            opening.thenAccept(WebSocket::abort);
            throw failed;
        }
        if (!Limits.SUBPROTOCOL.equals(socket.getSubprotocol())) {
            socket.abort();
            throw new LinkDown(Kind.WRONG_SERVICE, "what answers there does not speak " + Limits.SUBPROTOCOL);
        }
        return socket;
    }

    private static <T> T await(Future<T> work) throws LinkDown, InterruptedException {
        try {
            return work.get(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException error) {
            throw new LinkDown(Diagnosis.of(error));
        }
    }

    /** The client is kept between attempts, and made again only when the host or the certificates change. */
    private void prepareClient(Config config) throws LinkDown {
        try {
            Tls wanted = Tls.read(config.host(), config.caFile(), config.certificate());
            if (!wanted.equals(tls)) {
                closeClient();
                HttpClient.Builder builder = wanted.applyTo(
                        HttpClient.newBuilder().executor(executor).proxy(way));
                List<Thread> before = threads();
                client = builder.build();
                clientThreads = threads().stream()
                        .filter(thread ->
                                !before.contains(thread) && thread.getName().startsWith("HttpClient"))
                        .toList();
                tls = wanted;
            }
        } catch (IOException | GeneralSecurityException error) {
            throw new LinkDown(
                    Kind.CA_FILE, "ca_file cannot be read as a PEM certificate (" + Text.describe(error) + ")");
        }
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
        tls = null;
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

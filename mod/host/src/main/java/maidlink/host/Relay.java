package maidlink.host;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The network that {@code cut} cuts: a proxy on loopback, which Java is told to use for 127.0.0.1. */
final class Relay {
    private final ServerSocket listener = new ServerSocket(0, 16, InetAddress.getLoopbackAddress());
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private volatile long cutUntil = System.nanoTime();

    private interface Work {
        void run() throws IOException;
    }

    Relay() throws IOException {
        ProxySelector usual = ProxySelector.getDefault();
        List<Proxy> relay = List.of(new Proxy(Proxy.Type.HTTP, listener.getLocalSocketAddress()));
        ProxySelector.setDefault(new ProxySelector() {
            @Override
            public List<Proxy> select(URI url) {
                return "127.0.0.1".equals(url.getHost()) ? relay : usual.select(url);
            }

            @Override
            public void connectFailed(URI url, SocketAddress address, IOException error) {}
        });
        start(() -> {
            while (true) {
                Socket mod = listener.accept();
                start(() -> serve(mod));
            }
        });
    }

    void cut(double seconds) {
        cutUntil = System.nanoTime() + (long) (seconds * 1e9);
        for (Socket socket : open) {
            start(socket::close);
        }
    }

    private void serve(Socket mod) throws IOException {
        try (mod) {
            open.add(mod);
            String request = readHead(mod);
            if (System.nanoTime() - cutUntil < 0) {
                // The mod would go around a proxy that only hung up, so the refusal comes from the tunnel's far end.
                answer(mod, "200 OK");
                readHead(mod);
                answer(mod, "503 Cut\r\nContent-Length: 0");
                return;
            }
            // The request is "CONNECT 127.0.0.1:port HTTP/1.1".
            int port = URI.create("//" + request.split(" ")[1]).getPort();
            try (Socket daemon = new Socket(InetAddress.getLoopbackAddress(), port)) {
                mod.setTcpNoDelay(true);
                daemon.setTcpNoDelay(true);
                answer(mod, "200 OK");
                start(() -> {
                    try (mod) {
                        daemon.getInputStream().transferTo(mod.getOutputStream());
                    }
                });
                mod.getInputStream().transferTo(daemon.getOutputStream());
            }
        } finally {
            open.remove(mod);
        }
    }

    private static String readHead(Socket mod) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            int next = mod.getInputStream().read();
            if (next < 0 || head.length() > 8192) {
                throw new IOException("that was no HTTP request");
            }
            head.append((char) next);
        }
        return head.toString();
    }

    private static void answer(Socket mod, String status) throws IOException {
        mod.getOutputStream().write(("HTTP/1.1 " + status + "\r\n\r\n").getBytes(StandardCharsets.US_ASCII));
    }

    private static void start(Work work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (IOException ended) {
                        // Either side has gone, and the other sees its socket close.
                    }
                },
                "relay");
        thread.setDaemon(true);
        thread.start();
    }
}

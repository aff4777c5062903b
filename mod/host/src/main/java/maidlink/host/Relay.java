package maidlink.host;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The network that {@code cut} cuts: a proxy on loopback, which the JDK's HTTP client is told to use. */
final class Relay {
    private final ServerSocket listener = new ServerSocket(0, 16, InetAddress.getLoopbackAddress());
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private volatile long cutUntil = System.nanoTime();

    private interface Work {
        void run() throws IOException;
    }

    Relay() throws IOException {
        ProxySelector.setDefault(ProxySelector.of((InetSocketAddress) listener.getLocalSocketAddress()));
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
            StringBuilder request = new StringBuilder();
            while (request.indexOf("\r\n\r\n") < 0) {
                int next = mod.getInputStream().read();
                if (next < 0 || request.length() > 8192) {
                    return;
                }
                request.append((char) next);
            }
            if (System.nanoTime() - cutUntil < 0) {
                return;
            }
            // The request is "CONNECT host:port HTTP/1.1". Whatever the host, the relay stays on loopback.
            int port = URI.create("//" + request.toString().split(" ")[1]).getPort();
            try (Socket daemon = new Socket(InetAddress.getLoopbackAddress(), port)) {
                mod.setTcpNoDelay(true);
                daemon.setTcpNoDelay(true);
                mod.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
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

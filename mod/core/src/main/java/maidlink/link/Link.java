package maidlink.link;

import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import maidlink.config.BadConfig;
import maidlink.config.Config;
import maidlink.config.ConfigFile;
import maidlink.link.Trouble.Kind;
import maidlink.text.Log;
import maidlink.text.Text;
import maidlink.wire.BadFrame;
import maidlink.wire.Limits;

/** The thread that dials the daemon for ever, and does all the comparing, encoding and sending. */
public final class Link {
    /** What the link needs of the running server. Every method may be called on the link thread. */
    public interface Server {
        /** Milliseconds on a monotonic clock. */
        long now();

        long tick();

        /** Called often while there is a connection, so that a paused game can still be read. */
        void prompt();

        /** Called before each attempt to connect. It may take its time. */
        default void prepare() {}
    }

    static final ThreadGroup THREADS = new ThreadGroup("maidlink");
    private static final long PING_EVERY_MS = 5000;
    private static final long SILENCE_MS = 20_000;

    private static final long POLL_NANOS = 10_000_000;
    private static final long FIRST_WAIT_MS = 250;
    private static final long LONGEST_WAIT_MS = 5000;
    private static final long FAREWELL_MS = 1000;
    /** A connection that lasts this long was no fluke, so the next trouble is news again. */
    private static final long SETTLED_MS = 15_000;

    private final String mod;
    private final Path configFile;
    private final Server server;
    private final EventLog events;
    private final WorldFolder world;
    private final Log log;
    private final Thread thread;

    private volatile Exchange exchange;
    private volatile Trouble trouble;
    private volatile boolean stopping;
    private volatile boolean onPurpose;

    // The link thread's own.
    private String lastStatus = "";
    private List<String> lastWarnings = List.of();
    /** The last connection did not last. Such a link is called up only once it has settled, to spare the log. */
    private boolean unsteady;

    private String token = "";

    public Link(String mod, Path configFile, Path worldFolder, Server server, EventLog events, Log log) {
        this.mod = mod;
        this.configFile = configFile;
        this.server = server;
        this.events = events;
        this.log = log;
        world = new WorldFolder(worldFolder, events, log);
        thread = new Thread(THREADS, this::run, "maidlink-link");
        thread.setDaemon(true);
    }

    public void start() {
        world.start();
        thread.start();
    }

    /** The open connection's exchange, or null while the link is down. */
    public Exchange exchange() {
        Exchange current = exchange;
        return current == null || current.isClosed() ? null : current;
    }

    /** Why the link is down, with no token in it. It is null while the link is up, and until the first attempt ends. */
    public Trouble trouble() {
        return exchange() == null ? trouble : null;
    }

    /** Sends what is left if that is quick, saves the rest, and ends every thread. A crash is not on purpose. */
    public void stop(boolean onPurpose) {
        this.onPurpose = onPurpose;
        stopping = true;
        wake();
        try {
            thread.join(exchange == null ? 1 : 2 * FAREWELL_MS + 500);
            thread.interrupt();
            thread.join(3000);
        } catch (InterruptedException error) {
            thread.interrupt();
            Thread.currentThread().interrupt();
        }
        world.stop();
    }

    private void wake() {
        LockSupport.unpark(thread);
    }

    private void run() {
        try (Dialer dialer = new Dialer()) {
            long wait = FIRST_WAIT_MS;
            while (!stopping) {
                String where = "";
                long began = server.now();
                Trouble why;
                try {
                    String worldId = world.id();
                    server.prepare();
                    Config config = ConfigFile.load(configFile);
                    token = config.token();
                    warnOf(config.warnings());
                    where = " to " + config.url();
                    connect(dialer, config, worldId);
                    return;
                } catch (BadConfig error) {
                    why = Kind.CONFIG.because(error.getMessage());
                } catch (LinkDown down) {
                    why = down.trouble;
                } catch (RuntimeException | Error bug) {
                    why = Kind.BUG.because("the mod failed (" + Text.describe(bug) + ")");
                }
                trouble = new Trouble(why.kind(), safe(why.cause()), why.cure());
                if (exchange != null) {
                    unsteady = server.now() - began < SETTLED_MS;
                    wait = unsteady ? wait : FIRST_WAIT_MS;
                    exchange = null;
                }
                status(false, "The link" + where + " is down: " + why + ". The mod keeps trying.");
                long jittered = ThreadLocalRandom.current().nextLong(wait / 2, wait);
                pause(why.kind() == Kind.REPLACED ? Limits.REDIAL_AFTER_REPLACED_MS : jittered);
                wait = Math.min(2 * wait, LONGEST_WAIT_MS);
            }
        } catch (InterruptedException stopped) {
            // Only stop() interrupts this thread.
        }
    }

    private void pause(long ms) {
        long until = server.now() + ms;
        while (!stopping && server.now() < until) {
            LockSupport.parkNanos(10 * POLL_NANOS);
        }
    }

    /** Returns only when the server stops. */
    private void connect(Dialer dialer, Config config, String worldId) throws LinkDown, InterruptedException {
        Exchange fresh = new Exchange(config.budgetNanos(), config.skipCategories(), this::wake);
        Connection connection = new Connection(mod, worldId, fresh, events, world.dialAs(config.server()), log);
        Receiver receiver = new Receiver(connection, fresh, this::wake);
        WebSocket socket = dialer.dial(config, receiver);
        try {
            trouble = null;
            exchange = fresh;
            serve(socket, connection, receiver, "The link to " + config.url() + " is up.");
            close(socket, Limits.CLOSE_NORMAL, "the game is stopping");
            // Dropping a socket with unread data resets it, and the daemon could lose the last events.
            for (long until = server.now() + FAREWELL_MS / 2; !receiver.hasEnded() && server.now() < until; ) {
                LockSupport.parkNanos(POLL_NANOS);
            }
        } catch (BadFrame fault) {
            // The JDK refuses to send 1009, so a frame that is too large gets 1008 like any other fault.
            close(socket, Limits.CLOSE_BAD_FRAME, fault.getMessage());
            throw new LinkDown(Kind.PROTOCOL, "the daemon broke the protocol: " + fault.getMessage());
        } finally {
            fresh.close();
            socket.abort();
        }
    }

    private void serve(WebSocket socket, Connection connection, Receiver receiver, String upLine)
            throws BadFrame, LinkDown {
        CompletableFuture<?> sending = CompletableFuture.completedFuture(null);
        CompletableFuture<?> pinging = sending;
        long heardAt = server.now();
        long pingedAt = heardAt;
        long upAt = heardAt + (unsteady ? SETTLED_MS : 0);
        long leaveBy = Long.MAX_VALUE;
        for (long now = heardAt; now < leaveBy && !thread.isInterrupted(); now = server.now()) {
            boolean leaving = stopping; // Read first, so that all that the game did before it stopped is sent.
            if (now >= upAt) {
                status(true, upLine);
            }
            receiver.checkOpen();
            if (receiver.heard()) {
                heardAt = now;
            }
            if (now - heardAt > SILENCE_MS) {
                throw new LinkDown(Kind.BROKEN, "the daemon has not answered for " + SILENCE_MS / 1000 + " s");
            }
            if (leaving) {
                if (onPurpose && leaveBy == Long.MAX_VALUE) {
                    connection.sayStopping();
                }
                leaveBy = Math.min(leaveBy, now + FAREWELL_MS);
            } else if (exchange.isClosed()) {
                receiver.checkOpen();
                throw new LinkDown(
                        Kind.BUG, "the mod could not read the game, and an earlier line of the log has the error");
            }
            if (now - pingedAt >= PING_EVERY_MS && pinging.isDone()) {
                pingedAt = now;
                pinging = socket.sendPing(ByteBuffer.allocate(0));
            }
            server.prompt();
            connection.collect();
            // After a failed send the receiver learns why the connection ended, or else the silence ends it.
            if (sending.isDone() && !sending.isCompletedExceptionally()) {
                byte[] message = connection.next(server.tick(), now);
                if (message != null) {
                    sending = socket.sendBinary(ByteBuffer.wrap(message), true);
                    sending.whenComplete((sent, error) -> wake());
                } else if (leaving) {
                    return;
                }
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private static void close(WebSocket socket, int code, String reason) throws InterruptedException {
        try {
            socket.sendClose(code, reason).get(FAREWELL_MS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException unheard) {
            // The caller drops the connection in any case.
        }
    }

    private void warnOf(List<String> warnings) {
        if (!warnings.equals(lastWarnings)) {
            lastWarnings = warnings;
            warnings.stream().limit(5).forEach(warning -> log.warn("In " + configFile + ", " + warning + ".", null));
        }
    }

    /** Logs the link's state if it differs from what the log last said. */
    private void status(boolean up, String line) {
        if (stopping || line.equals(lastStatus)) {
            return;
        }
        lastStatus = line;
        if (up) {
            log.info(safe(line));
        } else {
            log.warn(safe(line), null);
        }
    }

    /** A peer may echo the token, and a user may have pasted it into the URL. */
    private String safe(String text) {
        return Text.plain(token.length() > 3 ? text.replace(token, "(token)") : text);
    }
}

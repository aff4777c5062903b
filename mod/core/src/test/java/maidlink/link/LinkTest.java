package maidlink.link;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import maidlink.config.ConfigFile;
import maidlink.game.FakeGame;
import maidlink.game.Naming;
import maidlink.game.Session;
import maidlink.text.Faults;
import maidlink.text.RecordingLog;
import maidlink.wire.Frames;
import maidlink.wire.Identity;
import maidlink.wire.Limits;
import maidlink.wire.MsgPackWriter;
import org.java_websocket.WebSocket;
import org.java_websocket.drafts.Draft_6455;
import org.java_websocket.enums.Opcode;
import org.java_websocket.framing.Framedata;
import org.java_websocket.handshake.ClientHandshake;
import org.java_websocket.protocols.Protocol;
import org.java_websocket.server.WebSocketServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The link thread against a websocket server on loopback. The link's clock can be put forward. */
@Tag("slow")
@Timeout(60)
class LinkTest implements Link.Server {
    private static final String TOKEN = "s3cret-token";

    private final class Daemon extends WebSocketServer {
        final CountDownLatch listening = new CountDownLatch(1);
        final List<WebSocket> sockets = new CopyOnWriteArrayList<>();
        final List<String> seen = new CopyOnWriteArrayList<>();
        volatile boolean answersPings = true;

        Daemon(String subprotocol) throws InterruptedException {
            super(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                    1,
                    List.of(new Draft_6455(List.of(), List.of(new Protocol(subprotocol)))));
            setConnectionLostTimeout(0);
            start();
            listening.await();
        }

        @Override
        public void onStart() {
            listening.countDown();
        }

        @Override
        public void onOpen(WebSocket socket, ClientHandshake request) {
            seen.add(request.getResourceDescriptor() + " " + request.getFieldValue("Authorization"));
            sockets.add(socket);
        }

        @Override
        public void onWebsocketPing(WebSocket socket, Framedata ping) {
            seen.add("ping");
            if (answersPings) {
                super.onWebsocketPing(socket, ping);
            }
        }

        @Override
        public void onMessage(WebSocket socket, ByteBuffer message) {
            seen.add((String) Mirror.decode(message.array()).get("type"));
        }

        @Override
        public void onMessage(WebSocket socket, String message) {}

        @Override
        public void onClose(WebSocket socket, int code, String reason, boolean remote) {
            seen.add("closed " + code);
        }

        @Override
        public void onError(WebSocket socket, Exception error) {}
    }

    private final RecordingLog log = new RecordingLog();
    private final EventLog events = new EventLog();
    private final AtomicLong skipped = new AtomicLong();
    private Path config;
    private Daemon daemon;
    private Link link;

    @Override
    public long now() {
        return System.nanoTime() / 1_000_000 + skipped.get();
    }

    @Override
    public long tick() {
        return 0;
    }

    @Override
    public void prompt() {}

    @BeforeEach
    void listen(@TempDir Path folder) throws Exception {
        config = folder.resolve(ConfigFile.NAME);
        daemon = new Daemon(Limits.SUBPROTOCOL);
        configure("");
        link = new Link("test", config, folder, this, events, log);
    }

    @AfterEach
    void nothingIsLeftBehind() throws InterruptedException {
        link.stop(true);
        daemon.stop(100);
        await(() -> Link.THREADS.activeCount() == 0);
        assertEquals(0, log.count(TOKEN));
    }

    private void configure(String more) throws IOException {
        Files.writeString(config, "url = ws://127.0.0.1:" + daemon.getPort() + "/s\ntoken = " + TOKEN + "\n" + more);
    }

    private void await(BooleanSupplier holds) throws InterruptedException {
        for (long until = System.nanoTime() + 30_000_000_000L; !holds.getAsBoolean(); Thread.sleep(2)) {
            assertTrue(System.nanoTime() < until, () -> log.lines + " " + daemon.seen);
        }
    }

    private WebSocket connection(int number) throws InterruptedException {
        await(() -> Collections.frequency(daemon.seen, "hello") == number);
        return daemon.sockets.get(number - 1);
    }

    private static byte[] command(String tool) {
        return MsgPackWriter.pack(
                Frames.map("type", "command", "id", "1", "maid", "", "tool", tool, "args", Map.of(), "deadline", 0));
    }

    @Test
    void fragmentsAreJoinedAndTheLastEventsLeaveBeforeTheServerStops() throws Exception {
        link.start();
        byte[] command = command("tool");
        connection(1).sendFragmentedFrame(Opcode.BINARY, ByteBuffer.wrap(Arrays.copyOf(command, 9)), false);
        connection(1)
                .sendFragmentedFrame(
                        Opcode.BINARY, ByteBuffer.wrap(Arrays.copyOfRange(command, 9, command.length)), true);
        connection(1).send(command);
        await(() -> link.exchange().nextCommand() != null);
        await(() -> link.exchange().nextCommand() != null);
        events.record(0, "died", new UUID(0, 1), new Identity("灵梦", null, null), Map.of());
        link.stop(true);
        await(() -> daemon.seen.contains("closed 1000"));
        daemon.seen.remove("heartbeat");
        assertTrue(daemon.seen.remove("stopping"));
        assertEquals(List.of("/s Bearer " + TOKEN, "hello", "event", "closed 1000"), daemon.seen);
        assertNull(link.exchange());
        assertEquals(List.of("The link to ws://127.0.0.1:" + daemon.getPort() + "/s is up."), log.lines);
    }

    @ParameterizedTest
    @ValueSource(strings = {"frame is text", "frame is larger", "frame must be a map"})
    void aBadFrameEndsTheConnectionAndTheModDialsAgain(String fault) throws Exception {
        link.start();
        switch (fault) {
            case "frame is text" -> connection(1).send("{}");
            case "frame is larger" -> connection(1).send(command("x".repeat(Limits.MESSAGE_BYTES)));
            default -> connection(1).send(new byte[] {1});
        }
        connection(2);
        assertEquals(1, log.count("the daemon broke the protocol: " + fault));
        assertTrue(fault.contains("larger") || daemon.seen.contains("closed 1008"));
    }

    @Test
    void aLinkThatKeepsFailingIsLoggedOnceAndUpAgainWhenItHasSettled() throws Exception {
        configure("stray line");
        link.start();
        for (int number = 1; number <= 3; number++) {
            WebSocket socket = connection(number);
            Exchange exchange = link.exchange();
            socket.close(1001, "no\n" + TOKEN);
            await(exchange::isClosed);
        }
        connection(4);
        assertEquals(
                List.of(1L, 1L, 1L),
                List.of(log.count("line 3"), log.count("is up"), log.count("closed the connection: no (token)")));
        skipped.addAndGet(15_000);
        await(() -> log.count("is up") == 2);
    }

    @Test
    void theTroubleIsKeptWithoutTheTokenUntilTheLinkIsUp() throws Exception {
        link.start();
        WebSocket socket = connection(1);
        assertNull(link.trouble());
        socket.close(1001, "§cno " + TOKEN);
        AtomicReference<Trouble> seen = new AtomicReference<>();
        await(() -> seen.updateAndGet(earlier -> link.trouble()) != null);
        assertEquals(Trouble.Kind.BROKEN.because("the daemon closed the connection: no (token)"), seen.get());
        connection(2);
        assertNull(link.trouble());
    }

    @Test
    void aReplacedModWaitsHalfAMinute() throws Exception {
        link.start();
        connection(1).close(Limits.CLOSE_REPLACED, "");
        await(() -> log.count("another game") == 1);
        assertEquals(Trouble.Kind.REPLACED, link.trouble().kind());
        Thread.sleep(100);
        skipped.addAndGet(20_000);
        Thread.sleep(300);
        assertEquals(1, daemon.sockets.size());
        skipped.addAndGet(10_000);
        connection(2);
    }

    @Test
    void aDaemonThatAnswersNoPingIsGivenUp() throws Exception {
        link.start();
        connection(1);
        for (int pings = 1; pings <= 6; pings++) {
            skipped.addAndGet(5000);
            int expected = pings;
            await(() -> Collections.frequency(daemon.seen, "ping") >= expected);
            Thread.sleep(20);
        }
        assertEquals(0, log.count("is down"));
        daemon.answersPings = false;
        await(() -> skipped.addAndGet(500) > 0 && log.count("has not answered for 20 s") == 1);
    }

    @Test
    void theConfigIsReadAgainWhileTheLinkIsDown() throws Exception {
        Files.delete(config);
        link.start();
        await(() -> log.count("token is not set") == 1);
        assertEquals(Trouble.Kind.CONFIG, link.trouble().kind());
        configure("ca_file = " + ConfigFile.NAME);
        await(() -> skipped.addAndGet(500) > 0 && log.count("ca_file cannot be read") == 1);
        configure("");
        await(() -> skipped.addAndGet(50) > 0 && daemon.seen.contains("hello"));
    }

    @Test
    void anotherServiceOnThePortIsNamed() throws Exception {
        daemon.stop(100);
        daemon = new Daemon("");
        configure("");
        link.start();
        await(() -> log.count("does not speak maidlink.v1") == 1);
        daemon.stop(100);
        await(() -> skipped.addAndGet(50) > 0 && log.count("nothing is listening") == 1);
    }

    @Test
    void aPausedGameIsReadThroughItsTasksOnItsOwnThread() throws Exception {
        FakeGame game = new FakeGame(new Faults(log));
        game.add();
        BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
        Session<FakeGame.Maid> session = new Session<>(
                "test",
                config,
                config.getParent(),
                game,
                Naming.start(config.getParent(), config, log),
                tasks::add,
                log,
                new Faults(log));
        session.start();
        try {
            CompletableFuture.runAsync(tasks.take()).join();
            await(() -> tasks.size() == 1);
            Thread.sleep(200);
            assertTrue(tasks.size() == 1 && !daemon.seen.contains("snapshot"));
            while (!daemon.seen.contains("snapshot")) {
                tasks.take().run();
            }
            assertEquals(0, session.tick());
            session.onTick();
            assertEquals(1, session.tick());
        } finally {
            session.stop(true);
        }
    }
}

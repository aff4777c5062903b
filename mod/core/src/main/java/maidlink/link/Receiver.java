package maidlink.link;

import java.io.ByteArrayOutputStream;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import maidlink.link.Trouble.Kind;
import maidlink.wire.BadFrame;
import maidlink.wire.Limits;

/** The receiving half of a websocket. The HTTP client calls it, one call at a time. */
final class Receiver implements WebSocket.Listener {
    private final Connection connection;
    private final Exchange exchange;
    private final Runnable wakeLink;
    private final ByteArrayOutputStream message = new ByteArrayOutputStream();

    // Read by the link thread.
    private final AtomicReference<Exception> end = new AtomicReference<>();
    private final AtomicBoolean heard = new AtomicBoolean();

    Receiver(Connection connection, Exchange exchange, Runnable wakeLink) {
        this.connection = connection;
        this.exchange = exchange;
        this.wakeLink = wakeLink;
    }

    void checkOpen() throws BadFrame, LinkDown {
        if (end.get() instanceof BadFrame fault) {
            throw fault;
        } else if (end.get() instanceof LinkDown down) {
            throw down;
        }
    }

    boolean hasEnded() {
        return end.get() != null;
    }

    /** Whether anything has come since this was last asked. */
    boolean heard() {
        return heard.getAndSet(false);
    }

    @Override
    public CompletionStage<?> onBinary(WebSocket socket, ByteBuffer part, boolean last) {
        try {
            if (message.size() + part.remaining() > Limits.MESSAGE_BYTES) {
                throw new BadFrame("frame is larger than " + Limits.MESSAGE_BYTES + " bytes");
            }
            byte[] bytes = new byte[part.remaining()];
            part.get(bytes);
            message.writeBytes(bytes);
            if (last) {
                connection.receive(message.toByteArray());
                message.reset();
                wakeLink.run();
            }
            more(socket);
        } catch (BadFrame fault) {
            end(fault);
        }
        return null;
    }

    @Override
    public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
        end(new BadFrame("frame is text, not binary msgpack"));
        return null;
    }

    @Override
    public CompletionStage<?> onPong(WebSocket socket, ByteBuffer data) {
        more(socket);
        return null;
    }

    @Override
    public CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
        if (code == Limits.CLOSE_REPLACED) {
            end(new LinkDown(Kind.REPLACED, "another game has dialled in under this server's name"));
        } else if (reason.isEmpty()) {
            end(new LinkDown(Kind.BROKEN, "the connection was closed (code " + code + ")"));
        } else {
            end(new LinkDown(Kind.BROKEN, "the daemon closed the connection: " + reason));
        }
        return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable error) {
        end(new LinkDown(Diagnosis.of(error)));
    }

    private void more(WebSocket socket) {
        heard.set(true);
        socket.request(1);
    }

    private void end(Exception why) {
        end.compareAndSet(null, why);
        exchange.close();
        wakeLink.run();
    }
}

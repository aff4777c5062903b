package maidlink.link;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import maidlink.text.Log;
import maidlink.text.Text;
import maidlink.wire.BadFrame;
import maidlink.wire.Frames;
import maidlink.wire.FromDaemon;
import maidlink.wire.FromDaemon.Command;
import maidlink.wire.Limits;
import maidlink.wire.MaidEvent;
import maidlink.wire.Outcome;

/**
 * The protocol on one connection, with no I/O. The link thread asks {@link #next} for a message only when the last
 * one has left, so a daemon that stops reading makes changes merge, and nothing pile up.
 */
final class Connection {
    /** A daemon keeps to 256 commands in flight. Far beyond that, it is not reading its answers. */
    static final int MOST_UNANSWERED = 4 * Limits.COMMANDS;

    private record EarlierEvent(String run, Map<String, Object> saved) {}

    private final String mod;
    private final String world;
    private final Exchange exchange;
    private final EventLog events;
    private final List<EarlierRun> earlier;
    private final Log log;

    // Written by the thread that receives, and read by the link thread.
    private final Queue<Update.Answer> refusals = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unanswered = new AtomicInteger();
    private final AtomicBoolean resyncAsked = new AtomicBoolean();

    // The link thread's own.
    private final Publisher publisher = new Publisher();
    private final List<Update.Answer> answers = new ArrayList<>();
    /** Each player's newest command for pairing, while it waits to be sent. */
    private final Map<UUID, Map<String, Object>> pairings = new LinkedHashMap<>();

    private final Deque<byte[]> outgoing = new ArrayDeque<>();
    private final Queue<EarlierEvent> earlierToSend = new ArrayDeque<>();
    private boolean greeted;
    private boolean stoppingToSay;
    private long lastEventSent;
    private long lastQueuedAt;

    Connection(String mod, String world, Exchange exchange, EventLog events, List<EarlierRun> earlier, Log log) {
        this.mod = mod;
        this.exchange = exchange;
        this.events = events;
        this.world = world;
        this.earlier = earlier;
        this.log = log;
        for (EarlierRun each : earlier) {
            each.unacknowledged().forEach(event -> earlierToSend.add(new EarlierEvent(each.run, event)));
        }
    }

    /** Called by the thread that receives. */
    void receive(byte[] data) throws BadFrame {
        FromDaemon frame = FromDaemon.decode(data);
        if (frame instanceof FromDaemon.Resync) {
            resyncAsked.set(true);
        } else if (frame instanceof FromDaemon.Ack ack) {
            acknowledge(ack);
        } else if (frame instanceof FromDaemon.PairingAnswer answer) {
            exchange.offer(answer);
        } else if (frame instanceof Command command) {
            if (unanswered.incrementAndGet() > MOST_UNANSWERED) {
                throw new BadFrame("too many commands are in flight");
            }
            if (!exchange.offer(command, data.length)) {
                refusals.add(new Update.Answer(
                        command.id(), Outcome.rejected("Too many commands are waiting for the game")));
            }
        }
    }

    private void acknowledge(FromDaemon.Ack ack) {
        if (ack.run() == null) {
            events.acknowledge(ack.n());
        }
        earlier.stream().filter(each -> each.run.equals(ack.run())).forEach(each -> each.acknowledge(ack.n()));
    }

    /** The game is being closed on purpose. That is said before any backlog, which may not leave in time. */
    void sayStopping() {
        stoppingToSay = true;
    }

    /** Takes what the game thread has handed over. Call it often, also while a message is still on its way. */
    void collect() {
        exchange.drain(update -> {
            if (update instanceof Update.Answer answer) {
                answers.add(answer);
            } else if (update instanceof Update.Pairing pairing) {
                pairings.put(pairing.player(), pairing.frame());
            } else {
                publisher.apply(update);
            }
        });
    }

    /** The next message to send, or null if there is nothing to say. */
    byte[] next(long tick, long now) {
        if (outgoing.isEmpty()) {
            queueDue(tick, now);
        }
        return outgoing.poll();
    }

    private void queueDue(long tick, long now) {
        if (!greeted) {
            greeted = true;
            outgoing.add(Frames.encode(Frames.hello(mod, events.run(), world), now));
        }
        if (stoppingToSay) {
            stoppingToSay = false;
            outgoing.add(Frames.encode(Frames.stopping(), now));
        }
        if (resyncAsked.getAndSet(false)) {
            publisher.resync();
        }
        // The state goes first, so that a caller reads its own write, and the daemon knows the maid of an event.
        outgoing.addAll(publisher.flush(tick, now));
        if (publisher.isReady()) {
            answers.forEach(answer -> queueAnswer(answer, now));
            answers.clear();
        }
        for (Update.Answer refusal = refusals.poll(); refusal != null; refusal = refusals.poll()) {
            queueAnswer(refusal, now);
        }
        if (outgoing.isEmpty() && now - lastQueuedAt >= Limits.HEARTBEAT_AFTER_MS) {
            outgoing.add(publisher.heartbeat(tick, now));
        }
        if (!outgoing.isEmpty()) {
            lastQueuedAt = now;
        }
        // Neither a pairing nor an event stands in for a heartbeat.
        pairings.values().forEach(frame -> outgoing.add(Frames.encode(frame, now)));
        pairings.clear();
        queueEvent(now);
    }

    /** Events go one at a time, so that a backlog delays no change. Those of earlier runs go first. */
    private void queueEvent(long now) {
        EarlierEvent old = earlierToSend.poll();
        MaidEvent event = events.after(lastEventSent);
        if (old != null) {
            long age =
                    Math.max(0, System.currentTimeMillis() - (Long) old.saved().get("happened"));
            outgoing.add(Frames.encode(Frames.earlierEvent(old.saved(), old.run(), now - age), now));
        } else if (event != null) {
            lastEventSent = event.n();
            outgoing.add(Frames.encode(Frames.event(event), now));
        }
    }

    private void queueAnswer(Update.Answer answer, long now) {
        unanswered.decrementAndGet();
        outgoing.add(Frames.encode(Frames.result(answer.command(), answer.outcome()), now));
        log.debug("command " + Text.plain(Text.cut(answer.command(), 40)) + ": "
                + answer.outcome().code());
    }
}

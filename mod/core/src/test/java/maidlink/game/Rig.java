package maidlink.game;

import static org.junit.jupiter.api.Assertions.fail;

import java.util.Map;
import maidlink.game.FakeGame.Maid;
import maidlink.link.EventLog;
import maidlink.link.Mirror;
import maidlink.text.Faults;
import maidlink.text.RecordingLog;
import maidlink.wire.BadFrame;
import maidlink.wire.Frames;

/** An engine between a fake game and a strict mirror, in virtual time. */
abstract class Rig {
    static final long BUDGET = 1_000_000;

    final RecordingLog log = new RecordingLog();
    final FakeGame game = new FakeGame(new Faults(log));
    final EventLog events = new EventLog();
    final Maid reimu = game.add();
    Mirror mirror = new Mirror(events, BUDGET);
    final Engine<Maid> engine = new Engine<>(
            game, events, () -> mirror.exchange.isClosed() ? null : mirror.exchange, () -> game.nanos, game.faults);
    long tickNanos = 50_000_000;
    boolean reading = true;

    /** Gives the longest that one of these ticks spent in the mod. */
    long ticks(int count) {
        long longest = 0;
        for (int i = 0; i < count; i++) {
            long began = game.nanos;
            engine.step(began);
            longest = Math.max(longest, game.nanos - began);
            if (reading) {
                mirror.read(engine.now());
            } else {
                mirror.stall();
            }
            game.nanos = Math.max(game.nanos, began + tickNanos);
        }
        return longest;
    }

    void reconnect() {
        mirror.exchange.close();
        mirror = new Mirror(events, BUDGET);
    }

    void send(Object maid, String tool, long withinMs, Object... args) {
        try {
            String id = maid instanceof Maid known ? known.id.toString() : maid.toString();
            mirror.send(
                    "type",
                    "command",
                    "id",
                    tool,
                    "maid",
                    id,
                    "tool",
                    tool,
                    "args",
                    Frames.map(args),
                    "deadline",
                    engine.now() + withinMs);
        } catch (BadFrame error) {
            fail(error);
        }
    }

    /** Gives the code, and the text if there is one. */
    String call(Object maid, String tool, Object... args) {
        int before = mirror.all("result").size();
        send(maid, tool, 1000, args);
        ticks(1);
        Map<?, ?> result = mirror.all("result").get(before);
        return result.get("code") + (result.containsKey("text") ? ": " + result.get("text") : "");
    }

    Object seen(Maid maid, String key) {
        return mirror.values.get(maid.id.toString()).get(key);
    }
}

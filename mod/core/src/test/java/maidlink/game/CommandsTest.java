package maidlink.game;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import maidlink.game.FakeGame.Maid;
import maidlink.link.Exchange;
import maidlink.wire.Limits;
import maidlink.wire.Outcome;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CommandsTest extends Rig {
    @BeforeEach
    void goLive() {
        ticks(2);
    }

    private List<Object> codes() {
        return mirror.all("result").stream()
                .<Object>map(result -> result.get("code"))
                .toList();
    }

    @Test
    void theChangeComesBeforeTheResultWhateverTheInterval() {
        assertEquals("OK", call(reimu, "set", "nearby", "new"));
        assertEquals("new", seen(reimu, "nearby"));
        assertEquals("result", mirror.frames.get(mirror.frames.size() - 1).get("type"));
        assertEquals(1, mirror.wakes);
    }

    @Test
    void theClockIsReadBeforeEachCommand() {
        game.costs.put("command", 2_000_000L);
        send(reimu, "first", 0);
        send(reimu, "second", 1);
        send(reimu, "third", 2);
        ticks(1);
        assertEquals(List.of("OK", "EXPIRED", "OK"), codes());
        assertEquals(List.of("first", "third"), game.done);
    }

    @Test
    void aBurstIsSpreadOverTicks() {
        game.costs.put("command", BUDGET);
        IntStream.range(0, 12).forEach(i -> send(reimu, "work", 1000));
        ticks(1);
        assertEquals(Commands.BUDGETS, codes().size());
        ticks(2);
        assertEquals(Collections.nCopies(12, "OK"), codes());
    }

    @Test
    void commandsEndWithTheirConnection() {
        send(reimu, "never", 10_000);
        Exchange old = mirror.exchange;
        reconnect();
        ticks(5);
        assertNull(old.nextCommand());
        assertEquals(List.of(), game.done);
    }

    @Test
    void onlyALoadedMaidIsCommanded() {
        Maid newcomer = game.add();
        engine.expectChange();
        game.costs.put("command", 2 * BUDGET); // So the tick has no time left to read her in her turn.
        assertEquals("OK", call(newcomer, "set", "bag", "full"));
        assertEquals("full", seen(newcomer, "bag"));
        List<Object> types =
                mirror.frames.stream().<Object>map(frame -> frame.get("type")).toList();
        assertEquals(List.of("delta", "result"), types.subList(types.size() - 2, types.size()));
        reimu.gone = "died";
        for (Object absent : List.of(reimu, new UUID(5, 5), "no UUID")) {
            assertEquals("REJECTED: That maid is not loaded", call(absent, "set"));
        }
        assertEquals("OK", call(newcomer, "store"));
        assertEquals("stored", mirror.left.get(newcomer.id.toString()));
    }

    @Test
    void aCommandThatThrowsIsUnknownAndItsEffectIsSent() {
        assertTrue(call(reimu, "set", "bag", "half", "nearby", 5)
                .startsWith("UNKNOWN: The command failed after it started: java.lang.ClassCast"));
        assertEquals("half", seen(reimu, "bag"));
        assertEquals(1, log.count("The command set"));
    }

    @Test
    void anUnfinishedCommandHoldsNoOtherUpAndIsAnsweredAfterItsEffect() {
        send(reimu, "slow", 5000);
        assertEquals("OK", call(reimu, "set", "bag", "other"));
        ticks(10);
        reimu.values.put("nearby", "fetched");
        game.slow = () -> Outcome.rejected("no");
        ticks(1);
        assertEquals(List.of("OK", "REJECTED"), codes());
        assertEquals("fetched", seen(reimu, "nearby"));
    }

    @Test
    void anUnfinishedCommandIsUnknownJustBeforeItsDeadline() {
        send(reimu, "slow", 1000);
        ticks(18);
        assertEquals(List.of(), codes());
        ticks(1);
        assertEquals(List.of("UNKNOWN"), codes());
    }

    @Test
    void unfinishedCommandsAreBoundedMayFailAndEndWithTheirConnection() {
        for (int i = 0; i <= Limits.COMMANDS; i++) {
            send(reimu, "slow", Integer.MAX_VALUE);
            ticks(1);
        }
        assertEquals(List.of("UNKNOWN"), codes());
        reconnect();
        ticks(2);
        send(reimu, "slow", 1000);
        ticks(1);
        game.slow = () -> {
            throw new IllegalStateException("later");
        };
        ticks(2);
        assertEquals(List.of("UNKNOWN"), codes());
        assertEquals(1, log.count("The command slow"));
    }
}

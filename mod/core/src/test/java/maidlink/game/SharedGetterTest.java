package maidlink.game;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import maidlink.game.FakeGame.Maid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SharedGetterTest extends Rig {
    @BeforeEach
    void addMaids() {
        for (int i = 1; i < 10; i++) {
            game.add().owner = i % 2 == 0 ? reimu.owner : null;
        }
    }

    private void shareByOwner() {
        game.sharing.put("status", getter -> SharedGetter.about(maid -> maid.owner, "status", getter, game.faults));
    }

    @Test
    void oneCallServesAllWithTheSameSubjectAndNobodyIsOlderForIt() {
        shareByOwner();
        game.maids.get(9).owner = new UUID(7, 7);
        for (int round = 0; round < 10; round++) {
            for (Maid maid : game.maids) {
                maid.values.put("status", maid.owner + " in round " + round);
            }
            ticks(4);
            game.maids.forEach(maid -> assertEquals(maid.values.get("status"), seen(maid, "status")));
        }
        assertEquals(3 * 10, game.calls.get("status"));
        assertEquals(250, mirror.interval(0));
        assertEquals(List.of(), log.lines);
    }

    @Test
    void aCommandIsNotAnsweredWithWhatWasReadBeforeItInTheSameTick() {
        shareByOwner();
        ticks(1);
        send(reimu, "set", 1000, "status", "first");
        send(reimu, "again", 1000, "status", "second");
        ticks(1);
        assertEquals("second", seen(reimu, "status"));
    }

    @Test
    void aWordingIsAskedForOnlyWhenItsNumbersAreNew() {
        game.sharing.put(
                "status",
                getter -> SharedGetter.wording(maid -> maid.values.get("status"), "status", getter, game.faults));
        ticks(400);
        assertEquals(1 + 5, game.calls.get("status"), "the first call, and a check every four seconds");
        reimu.values.put("status", "hurt");
        ticks(1);
        assertEquals(List.of("hurt", "0"), List.of(seen(reimu, "status"), seen(game.maids.get(2), "status")));
    }

    @Test
    void aValueThatProvesToBeHerOwnIsReadForEachFromThenOn() {
        shareByOwner();
        game.maids.forEach(maid -> maid.values.put("status", maid.id.toString()));
        ticks(60);
        game.maids.forEach(maid -> assertEquals(maid.id.toString(), seen(maid, "status")));
        assertEquals(1, log.count("Sharing status"));
    }

    @Test
    void aFailureIsHersAlone() {
        shareByOwner();
        reimu.values.remove("status");
        ticks(1);
        assertNull(seen(reimu, "status"));
        assertEquals("0", seen(game.maids.get(2), "status"));
    }

    @Test
    void onlySoManyWordingsAreKept() {
        int[] calls = {0};
        Function<Integer, String> shared = SharedGetter.wording(n -> n, "n", n -> "call " + calls[0]++, game.faults);
        for (int n = 0; n < SharedGetter.MOST_VALUES; n++) {
            shared.apply(n);
        }
        assertEquals("call 0", shared.apply(0));
        shared.apply(-1);
        assertEquals("call " + (SharedGetter.MOST_VALUES + 1), shared.apply(0));
    }
}

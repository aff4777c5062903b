package maidlink.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import maidlink.link.EventLog;
import maidlink.link.Exchange;
import maidlink.link.Mirror;
import maidlink.link.Trouble;
import maidlink.link.Update;
import org.junit.jupiter.api.Test;

class RepliesTest {
    private final Replies english = new Replies("de_de");
    private final UUID steve = UUID.randomUUID();
    private final Exchange exchange = new Exchange(1, Set.of(), () -> {});

    @Test
    void codesDifferAndHaveNoLookAlikesAndALinkThatTakesNothingGetsNoMore() {
        List<String> replies = new ArrayList<>();
        while (exchange.hasRoom()) {
            replies.add(english.pair(steve, "Steve", exchange));
        }
        assertTrue(english.pair(steve, "Steve", exchange).contains("no code"));
        List<String> codes = new ArrayList<>();
        exchange.drain(update -> codes.add(((Update.Pair) update).code()));
        assertEquals(replies.size(), Set.copyOf(codes).size());
        for (int i = 0; i < codes.size(); i++) {
            assertTrue(codes.get(i).matches("[2-9A-Z&&[^ILO]]{8}")
                    && replies.get(i).contains(codes.get(i)));
        }
    }

    @Test
    void neitherTheConsoleNorAPlayerWithNoLinkGetsACode() {
        assertTrue(english.pair(null, null, exchange).contains("Only a player"));
        assertTrue(english.pair(steve, "Steve", null).contains("no code"));
        exchange.drain(update -> assertFalse(update instanceof Update.Pair));
    }

    @Test
    void onlyHisNewestCodeIsSentAndItDoesNotPutOffTheHeartbeat() {
        Mirror mirror = new Mirror(new EventLog(), 1);
        mirror.read(0);
        english.pair(steve, "Steve", mirror.exchange);
        String newest = english.pair(steve, "Steve", mirror.exchange);
        mirror.read(900);
        assertEquals(1, mirror.all("pair").size());
        Map<?, ?> frame = mirror.all("pair").get(0);
        assertEquals(Set.of("type", "at", "player", "player_name", "code"), frame.keySet());
        assertTrue(newest.contains((String) frame.get("code")));
        mirror.read(1000);
        assertEquals(1, mirror.all("heartbeat").size());
    }

    @Test
    void everyTroubleIsToldInChineseWithItsParticulars() {
        for (Trouble.Kind kind : Trouble.Kind.values()) {
            Status status = new Status(false, new Trouble(kind, "100%s §cof it", "mend it"), 0, 0);
            List<String> lines = new Replies("ZH_TW").forOperator(status, "1");
            assertTrue(lines.get(0).matches(".*原因：.*\\p{IsHan}.*"));
            assertEquals("[maidlink] 详情：100%s of it; mend it", lines.get(1));
            assertEquals(
                    "[maidlink] Cure: mend it", english.forOperator(status, "1").get(1));
        }
    }

    @Test
    void aLongListOfMaidsIsCutAndTheirNamesStayText() {
        List<String> lines = english.forPlayer(Collections.nCopies(12, new Replies.Maid("§kA\nB", false)));
        assertEquals("[maidlink] Your loaded maids: " + "A B, ".repeat(9) + "A B (+2)", lines.get(0));
        assertTrue(lines.get(1).contains("pick the site"));
    }

    @Test
    void theCostIsThatOfTheLastTicks() {
        TickCost cost = new TickCost();
        cost.note(9_000_000);
        cost.note(1_000_000);
        assertEquals(List.of(5.0, 9.0), List.of(cost.meanMs(), cost.longestMs()));
        for (int i = 1; i < TickCost.TICKS; i++) {
            cost.note(1_000_000);
        }
        assertEquals(List.of(1.0, 1.0), List.of(cost.meanMs(), cost.longestMs()));
    }
}

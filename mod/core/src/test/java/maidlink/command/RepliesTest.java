package maidlink.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Collections;
import java.util.List;
import maidlink.link.Trouble;
import org.junit.jupiter.api.Test;

class RepliesTest {
    private final Replies english = new Replies("de_de");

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

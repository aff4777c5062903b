package maidlink.game;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class InjuriesTest extends Rig {
    private void blow(float before, float after) {
        engine.beforeBlow(reimu, before, 20);
        engine.afterBlow(reimu, after, 20, () -> "Zombie");
    }

    @Test
    void aMaidIsReportedAt35PercentAndAgainOnlyAfterBeingAboveHalf() {
        blow(20, 7.1f);
        blow(7.1f, 7);
        blow(7, 3);
        blow(10, 4);
        blow(10.5f, 6.3f);
        blow(20, 0);
        ticks(1);
        assertEquals(
                List.of(
                        Map.of("health", 7.0, "max_health", 20.0, "by", "Zombie"),
                        Map.of("health", 6.3, "max_health", 20.0, "by", "Zombie")),
                mirror.all("event").stream().map(event -> event.get("data")).toList());
    }

    @Test
    void theOldestReportIsForgotten() {
        Injuries injuries = new Injuries();
        IntStream.rangeClosed(0, Injuries.MOST_MAIDS).forEach(i -> injuries.isNews(new UUID(0, i), 1, 20));
        assertFalse(injuries.isNews(new UUID(0, 1), 1, 20));
        assertTrue(injuries.isNews(new UUID(0, 0), 1, 20));
    }
}

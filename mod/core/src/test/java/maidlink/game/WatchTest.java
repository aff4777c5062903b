package maidlink.game;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WatchTest extends Rig {
    private static final int ROUND = 2 * Watch.LOOK_EVERY_STEPS;

    /** It has two slots. */
    private static final class Bag implements Pockets {
        final String[] items = new String[2];
        final int[] counts = new int[2];
        boolean open;
        boolean failing;
        int looks;

        void put(int slot, String item, int count) {
            items[slot] = item;
            counts[slot] = count;
        }

        @Override
        public int read(Holdings holdings) {
            looks++;
            holdings.slot(items[0], counts[0]);
            if (failing) {
                throw new IllegalStateException("an add-on's item");
            }
            holdings.slot(items[1], counts[1]);
            return (int) Arrays.stream(counts).filter(count -> count == 0).count();
        }

        @Override
        public String id(Object item) {
            return (String) item;
        }

        @Override
        public List<Tool> broken() {
            return List.of();
        }

        @Override
        public boolean isScreenOpen() {
            return open;
        }

        @Override
        public boolean isUsingItem() {
            return false;
        }
    }

    private final Bag bag = new Bag();

    WatchTest() {
        engine.watch().add(reimu, bag);
    }

    private List<?> told(String kind) {
        ticks(ROUND);
        return mirror.all("event").stream()
                .filter(event -> event.get("kind").equals(kind))
                .map(event -> event.get("data"))
                .toList();
    }

    private static Map<String, ?> wheat(long count) {
        return Map.of("items", Map.of("wheat", count));
    }

    @Test
    void countsAreAddedUpUntilTheLastAreAcknowledged() {
        for (int count = 1; count < 5; count++) {
            bag.put(0, "wheat", count);
            assertEquals(List.of(wheat(1)), told("gathered"));
        }
        events.acknowledge(1);
        assertEquals(List.of(wheat(1), wheat(3)), told("gathered"));
    }

    @Test
    void sheIsFullAgainOnlyAfterAMinuteWithRoom() {
        bag.put(0, "wheat", 64);
        int[][] secondsAndTimes = {{4, 1}, {55, 1}, {55, 1}, {65, 2}};
        for (int[] row : secondsAndTimes) {
            bag.put(1, null, 0);
            ticks(20 * row[0]);
            bag.put(1, "wheat", 1);
            assertEquals(row[1], told("backpack_full").size());
        }
    }

    @Test
    void aScreenThatOpensWithNoEventCountsNothing() {
        bag.open = true;
        bag.put(0, "wheat", 5);
        ticks(ROUND);
        bag.put(0, "wheat", 9);
        bag.open = false;
        assertEquals(List.of(), told("gathered"));
        bag.put(0, "wheat", 11);
        assertEquals(List.of(wheat(2)), told("gathered"));
    }

    @Test
    void afterALookThatFailsHerThingsAreNotCountedAgain() {
        bag.put(1, "wheat", 5);
        ticks(ROUND);
        events.acknowledge(1);
        bag.failing = true;
        ticks(ROUND);
        bag.failing = false;
        assertEquals(List.of(wheat(5)), told("gathered"));
    }

    @Test
    void aStepLooksAtOnlySoManyAndAllHaveTheirTurn() {
        for (int i = 0; i < 999; i++) {
            engine.watch().add(game.add(), bag);
        }
        int all = 0;
        int most = 0;
        for (int step = 0; step < ROUND - 1; step++) {
            bag.looks = 0;
            ticks(1);
            all += bag.looks;
            most = Math.max(most, bag.looks);
        }
        assertEquals(List.of(1000, Watch.LOOKS_A_STEP), List.of(all, most));
    }
}

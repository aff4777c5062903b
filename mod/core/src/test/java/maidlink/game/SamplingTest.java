package maidlink.game;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import maidlink.game.FakeGame.Maid;
import maidlink.wire.BadFrame;
import maidlink.wire.Limits;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SamplingTest extends Rig {
    private void addMaids(int count) {
        IntStream.range(0, count).forEach(i -> game.add());
    }

    private List<Long> intervals() {
        return List.of(mirror.interval(0), mirror.interval(1), mirror.interval(2));
    }

    /** Every value is the time, so the mirror shows how old each of its values is. */
    private long ticksWithTrueIntervals(int count) {
        long longest = 0;
        for (int i = 0; i < count; i++) {
            long now = engine.now();
            game.maids.forEach(maid -> maid.values.replaceAll((key, old) -> String.valueOf(now)));
            longest = Math.max(longest, ticks(1));
            for (int category = 0; category < 3 && mirror.catalog != null; category++) {
                long oldestAllowed = engine.now() - mirror.interval(category);
                for (Object id : mirror.maids.keySet()) {
                    Object value = mirror.values.get(id).get(FakeGame.KEYS.get(category));
                    assertTrue(value == null || Long.parseLong((String) value) >= oldestAllowed, "older than declared");
                }
            }
        }
        return longest;
    }

    @Test
    void cheapCategoriesAreReadAtTheirUsualPace() {
        addMaids(24);
        ticksWithTrueIntervals(20);
        game.calls.clear();
        ticksWithTrueIntervals(400);
        assertEquals(List.of(250L, 1200L, 1200L), intervals());
        assertEquals(Map.of("status", 25 * 100, "bag", 25 * 20, "nearby", 25 * 20), game.calls);
        assertEquals(1, mirror.all("catalog").size());
        assertEquals(21, game.scans);
        assertEquals(0, mirror.wakes);
    }

    @Test
    void maidsWhoCameAtDifferentTimesAreReadTogetherInOneTickOfFour() {
        for (int i = 0; i < 24; i++) {
            game.add();
            engine.expectChange();
            ticksWithTrueIntervals(3);
        }
        ticksWithTrueIntervals(20);
        long[] spent = IntStream.range(0, 200)
                .mapToLong(i -> ticksWithTrueIntervals(1))
                .filter(nanos -> nanos > 0)
                .toArray();
        assertEquals(50, spent.length);
        assertEquals((2 * 25 + 1) * 1000, Arrays.stream(spent).max().orElseThrow(), "two categories and a scan");
        assertEquals(List.of(250L, 1200L, 1200L), intervals());
    }

    @Test
    void aCategoryWhoseReadersArePromisedLessIsReadHalfAsOften() {
        game.freshEnoughMs.put("nearby", 2400);
        ticksWithTrueIntervals(20);
        game.calls.clear();
        ticksWithTrueIntervals(400);
        assertEquals(List.of(250L, 1200L, 2400L), intervals());
        assertEquals(Map.of("status", 100, "bag", 20, "nearby", 10), game.calls);
        assertEquals(1, mirror.all("catalog").size());
    }

    @Test
    void aCategoryThatMayBeAMinuteOldIsReadOnceInAMinute() {
        game.freshEnoughMs.put("bag", 60_000);
        addMaids(24);
        ticksWithTrueIntervals(3600);
        assertEquals(List.of(250L, 60_000L, 1200L), intervals());
        assertEquals(25 * 4, game.calls.get("bag"));
        assertEquals(1, mirror.all("catalog").size());

        Maid late = game.add();
        engine.expectChange();
        ticks(3);
        assertEquals("0", seen(late, "bag"));
        call(reimu, "set", "bag", "full");
        assertEquals("full", seen(reimu, "bag"));
    }

    @Test
    void thatMinuteStaysTrueWhenTheServerIsSlowForAPartOfIt() {
        game.freshEnoughMs.put("bag", 60_000);
        ticks(1);
        for (int round = 0; round < 3; round++) {
            for (long each : new long[] {200_000_000, 50_000_000}) {
                tickNanos = each;
                for (long until = engine.now() + 35_000; engine.now() < until; ticks(1)) {
                    reimu.values.put("bag", String.valueOf(engine.now()));
                    assertTrue(engine.now() - Long.parseLong((String) seen(reimu, "bag")) <= mirror.interval(1));
                }
            }
        }
        assertEquals(60_000, mirror.interval(1));
    }

    @Test
    void aCostlyCategorySlowsDownAloneAndRecovers() {
        addMaids(99);
        ticksWithTrueIntervals(40);
        game.costs.put("nearby", 400_000L);
        ticksWithTrueIntervals(100);
        assertTrue(ticksWithTrueIntervals(700) <= BUDGET);
        assertEquals(250, mirror.interval(0));
        assertTrue(
                mirror.interval(1) <= 2000 && mirror.interval(2) >= 7000 && mirror.interval(2) <= 12_000,
                intervals().toString());
        game.costs.clear();
        ticksWithTrueIntervals(700);
        assertEquals(List.of(250L, 1200L, 1200L), intervals());
        assertTrue(mirror.all("catalog").size() < 12, "each change of an interval costs a snapshot");
    }

    @Test
    void aCrowdIsInTheFirstSnapshotInTimeAndGetsItsValuesLater() {
        addMaids(499);
        FakeGame.KEYS.forEach(key -> game.costs.put(key, 200_000L));
        ticksWithTrueIntervals(59);
        assertNull(mirror.catalog);
        ticksWithTrueIntervals(3);
        assertEquals(500, mirror.maids.size());
        assertEquals(500, ((Map<?, ?>) mirror.all("snapshot").get(0).get("maids")).size());
        assertTrue(ticksWithTrueIntervals(700) < 1.05 * BUDGET);
        assertTrue(mirror.values.values().stream().allMatch(values -> values.size() == 3));
        assertTrue(2 * mirror.interval(0) < mirror.interval(1), intervals().toString());
    }

    @Test
    void aSlowedCategoryIsReadAllTheTimeAndNotInBursts() {
        addMaids(499);
        ticksWithTrueIntervals(40);
        game.costs.put("nearby", 200_000L);
        ticksWithTrueIntervals(40);
        for (int second = 0; second < 8; second++) {
            game.calls.clear();
            ticksWithTrueIntervals(20);
            int reads = game.calls.getOrDefault("nearby", 0);
            assertTrue(reads > 45, reads + " reads in second " + second);
        }
    }

    @Test
    void aGetterDearerThanTheBudgetIsStillReadButRarely() {
        addMaids(9);
        game.costs.put("nearby", 5 * BUDGET);
        ticksWithTrueIntervals(200);
        game.calls.clear();
        ticksWithTrueIntervals(400);
        assertTrue(game.calls.get("nearby") > 0 && game.calls.get("nearby") <= 10, game.calls.toString());
    }

    @Test
    void aSlowServerWidensTheIntervalsButOneStallDoesNot() {
        ticks(20);
        game.nanos += 30_000_000_000L;
        ticks(20);
        assertEquals(1, mirror.all("catalog").size());
        tickNanos = 500_000_000;
        ticks(100);
        reimu.values.replaceAll((key, old) -> String.valueOf(engine.now()));
        ticks(1);
        ticksWithTrueIntervals(100);
        assertTrue(
                mirror.interval(0) >= 500 && mirror.interval(1) <= 2000,
                intervals().toString());
    }

    @Test
    void withNoLinkNothingIsReadButEventsAreKept() {
        mirror.exchange.close();
        engine.died(reimu, "drowned", null, List.of(1, 2, 3), "nether");
        ticks(100);
        assertEquals(0, game.scans + game.calls.size());
        reconnect();
        ticks(1);
        Map<?, ?> event = mirror.all("event").get(0);
        assertEquals(
                Map.of("cause", "drowned", "position", List.of(1L, 2L, 3L), "dimension", "nether"), event.get("data"));
        assertEquals(5000, (Long) event.get("at") - (Long) event.get("happened"));
    }

    @Test
    void aGetterThatThrowsCostsOnlyItsValueAndIsTriedRarely() {
        Maid other = game.add();
        ticks(1);
        reimu.values.remove("status");
        other.values.put("status", "fine");
        ticks(8);
        assertEquals(
                Arrays.asList(null, "0", "fine"),
                Arrays.asList(seen(reimu, "status"), seen(reimu, "bag"), seen(other, "status")));
        game.calls.clear();
        ticks(2 * Reader.RETRY_AFTER_STEPS);
        assertEquals(2 * Reader.RETRY_AFTER_STEPS / 4 + 2, game.calls.get("status"));
        assertEquals(1, log.count("The getter of status"));
        reimu.values.put("status", "back");
        ticks(Reader.RETRY_AFTER_STEPS);
        assertEquals("back", seen(reimu, "status"));
    }

    @Test
    void aNameThatCannotBeReadKeepsTheLastOne() {
        game.add().name = null;
        ticks(1);
        reimu.name = null;
        ticks(40);
        assertEquals(
                Set.of("灵梦", "Maid"),
                mirror.maids.values().stream().map(maid -> maid.get("name")).collect(Collectors.toSet()));
        assertEquals(1, log.lines.size());
    }

    @Test
    void aDeathIsSentSoonWithHerLastValues() {
        ticks(5);
        reimu.gone = "died";
        reimu.values.put("status", "no health");
        engine.died(reimu, "drowned", null, null, null);
        ticks(1);
        assertEquals(Map.of(reimu.id.toString(), "died"), mirror.left);
        assertEquals("no health", seen(reimu, "status"));
    }

    @Test
    void aMaidWhoHasGoneIsNotRead() {
        ticks(4);
        reimu.gone = "unloaded";
        game.calls.clear();
        ticks(2);
        assertEquals(Map.of(reimu.id.toString(), "unloaded"), mirror.left);
        ticks(50);
        assertEquals(Map.of(), game.calls);
    }

    @Test
    void aMaidWhoLeavesBeforeSheIsReadHoldsUpNobody() {
        addMaids(30);
        FakeGame.KEYS.forEach(key -> game.costs.put(key, 400_000L));
        ticks(3);
        game.maids.get(30).gone = "unloaded";
        engine.expectChange();
        ticks(100);
        assertEquals(30, mirror.maids.size());
    }

    @Test
    void aMaidWhoHasGoneCostsNoMoreScans() {
        game.add();
        ticks(40);
        reimu.gone = "unloaded";
        ticks(40);
        int before = game.scans;
        ticks(200);
        assertEquals(10, game.scans - before);
    }

    @Test
    void toolsAreDescribedOnceAndForAnUntamedMaidIfThereIsNoOther() {
        reimu.owner = null;
        ticks(100);
        assertEquals(Arrays.asList(null, reimu), game.examples);
        game.changed = true;
        ticks(100);
        assertEquals(Arrays.asList(null, reimu, reimu), game.examples);
    }

    @Test
    void manyDeathsAtOnceKeepToTheBudget() {
        addMaids(99);
        ticks(5);
        game.costs.put("status", 100_000L);
        game.maids.forEach(maid -> maid.gone = "died");
        engine.expectChange();
        assertTrue(ticks(2) < 1.2 * BUDGET);
        assertEquals(100, mirror.left.size());
    }

    @Test
    void aNewObjectWithHerUuidIsTheSameMaid() {
        ticks(5);
        reimu.gone = "unloaded";
        game.maids.add(new Maid(reimu.id));
        game.maids.get(1).values.put("bag", "moved");
        ticks(40);
        assertEquals("moved", seen(reimu, "bag"));
        assertEquals(Map.of(), mirror.left);
    }

    @Test
    void costlyScansAreSpacedOut() {
        game.costs.put("scan", BUDGET);
        for (int i = 0; i < 100; i++) {
            engine.expectChange();
            ticks(1);
        }
        assertEquals(10, game.scans);
    }

    @Test
    void theCatalogFollowsTheGame() {
        game.maids.clear();
        ticks(5);
        assertEquals(List.of(), mirror.catalog.get("tools"));
        game.add().owner = null;
        ticks(20);
        assertEquals(1, ((List<?>) mirror.catalog.get("tools")).size());
        Maid tamed = game.add();
        ticks(20);
        game.tasks.add("farm");
        game.changed = true;
        ticks(20);
        assertEquals(2, ((List<?>) mirror.catalog.get("tasks")).size());
        assertSame(tamed, game.examples.get(game.examples.size() - 1));
        game.changed = true;
        ticks(20);
        assertEquals(3, mirror.all("catalog").size());

        game.keys = List.of("bag", "status", "nearby");
        game.changed = true;
        ticks(20);
        assertTrue(mirror.exchange.isClosed());
        assertEquals(1, log.count("Reading the game"));
    }

    @Test
    @Tag("slow")
    void maidsPastTheLimitAreLeftOut() {
        addMaids(Limits.MAIDS);
        ticks(100);
        assertEquals(Limits.MAIDS, mirror.maids.size());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void aSeededHistoryEndsWithTheMirrorEqualToTheGame(int seed) throws BadFrame {
        Random random = new Random(seed);
        addMaids(7);
        for (int turn = 0; turn < 1500; turn++) {
            Maid maid = game.maids.get(random.nextInt(game.maids.size()));
            String key = FakeGame.KEYS.get(random.nextInt(3));
            switch (random.nextInt(24)) {
                case 0, 1, 2 -> maid.gone = maid.gone == null ? "died" : null;
                case 3 -> maid.name = "name " + random.nextInt(3);
                case 4 -> reading = !reading;
                case 5 -> mirror.send("type", "resync");
                case 6 -> game.costs.put(key, (long) random.nextInt(300_000));
                case 7 -> engine.expectChange();
                case 8 -> send(maid, "set", 100, key, "set " + turn);
                case 9 -> {
                    if (turn < 1000 && random.nextInt(5) == 0) {
                        reconnect();
                    }
                }
                default -> maid.values.put(key, String.valueOf(random.nextInt(3)));
            }
            ticks(random.nextInt(4));
        }
        reading = true;
        ticks(80);
        List<Maid> living = game.maids.stream().filter(game::isAlive).toList();
        assertEquals(living.size(), mirror.maids.size());
        for (Maid maid : living) {
            assertEquals(maid.values, mirror.values.get(maid.id.toString()));
            assertEquals(maid.name, mirror.maids.get(maid.id.toString()).get("name"));
        }
    }
}

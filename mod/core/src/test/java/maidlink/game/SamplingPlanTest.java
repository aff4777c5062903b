package maidlink.game;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SamplingPlanTest {
    private static SamplingPlan.Demand demand(boolean prompt, double roundMs) {
        return new SamplingPlan.Demand(SamplingPlan.everyMs(prompt, 0), roundMs * 100, 10_000);
    }

    @Test
    void whatTheModestLeaveIsSharedThreeToOne() {
        List<SamplingPlan.Demand> demands =
                List.of(demand(false, 100), demand(true, 100), demand(false, 2), demand(true, 0.4));
        // The last two take 0.2 ms a tick, which leaves 0.5 of the 0.7 that are planned.
        assertArrayEquals(new int[] {800, 267, 20, 4}, SamplingPlan.periods(demands, 1_000_000, 50));
    }

    @Test
    void aCostlyReadIsSeldomEvenWithTimeToSpare() {
        List<SamplingPlan.Demand> demands = new ArrayList<>();
        for (double micros : new double[] {99, 100, 600, 20_000}) {
            demands.add(new SamplingPlan.Demand(SamplingPlan.OTHER_EVERY_MS, micros * 1000, 1));
            demands.add(new SamplingPlan.Demand(SamplingPlan.PROMPT_EVERY_MS, micros * 1000, 1));
        }
        assertArrayEquals(new int[] {20, 4, 40, 4, 240, 16, 600, 120}, SamplingPlan.periods(demands, 25_000_000, 50));
    }

    @Test
    void aPatientCategoryIsNotSlowedTwice() {
        List<SamplingPlan.Demand> demands = List.of(
                new SamplingPlan.Demand(SamplingPlan.PATIENT_EVERY_MS, 100_000, 1),
                new SamplingPlan.Demand(SamplingPlan.PATIENT_EVERY_MS, 600_000, 1));
        assertArrayEquals(new int[] {40, 240}, SamplingPlan.periods(demands, 25_000_000, 50));
    }

    @Test
    void beatsAreKeptOnlyWithTimeToSpare() {
        int[] periods = {4, 20};
        assertTrue(SamplingPlan.fitsBeats(List.of(demand(true, 0.4), demand(false, 7)), periods, 1_000_000));
        assertFalse(SamplingPlan.fitsBeats(List.of(demand(true, 0.6), demand(false, 1)), periods, 1_000_000));
        assertFalse(SamplingPlan.fitsBeats(List.of(demand(true, 0.4), demand(false, 9)), periods, 1_000_000));
        assertEquals(
                20,
                SamplingPlan.usualPeriod(SamplingPlan.OTHER_EVERY_MS, 53),
                "a slightly slow server keeps to whole beats");
    }

    @Test
    void intervalsRiseAtOnceAndFallOnlyAfterAQuietWhile() {
        Intervals intervals = new Intervals(new int[1], 1000);
        List<Integer> told = new ArrayList<>();
        for (long now = 1000; now <= 1000 + 3 * Intervals.QUIET_MS; now += 1000) {
            intervals.observe(0, now == 3000 ? 240 : 200);
            if (intervals.review(now)) {
                told.addAll(List.of((int) now, intervals.declared()[0]));
            }
        }
        assertEquals(List.of(1000, 250, 3000, 400, 16_000, 300), told.subList(0, 6));
        assertEquals(250, intervals.declared()[0]);
    }
}

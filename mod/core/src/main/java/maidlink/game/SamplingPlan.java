package maidlink.game;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Shares the budget of a tick among the categories. A cheap one keeps its pace, and a costly one slows down. */
final class SamplingPlan {
    static final int PROMPT_EVERY_MS = 200;
    static final int OTHER_EVERY_MS = 1000;
    /** For a category whose readers are promised less. If they are promised far less, it also rests in between. */
    static final int PATIENT_EVERY_MS = 2000;

    /** The rest of the budget is for arrivals, scans and uneven costs. */
    private static final double PLANNED_SHARE = 0.7;
    /** With more to read than this, a beat would overflow so far that values got older. */
    private static final double BEAT_SHARE = 0.5;
    /** When time is short, a prompt category gets this many times the share of another. */
    private static final double PROMPT_WEIGHT = 3;

    /** For each time that one read takes this long, its category waits its usual period, even with time to spare. */
    static final long CHEAP_READ_NANOS = 50_000;

    static final int MOST_SLOWDOWN = 30;

    /** {@code readNanos} is what it costs to read the category of one maid. */
    record Demand(int everyMs, double readNanos, int maids) {
        boolean prompt() {
            return everyMs == PROMPT_EVERY_MS;
        }

        double roundNanos() {
            return readNanos * maids;
        }
    }

    private SamplingPlan() {}

    /** For each category, after how many ticks a maid's is read again. */
    static int[] periods(List<Demand> demands, long budgetNanos, double tickMs) {
        int[] periods = new int[demands.size()];
        List<Integer> order = new ArrayList<>();
        double weights = 0;
        for (int i = 0; i < periods.length; i++) {
            int everyMs = demands.get(i).everyMs();
            int slowed = usualPeriod(Math.min(everyMs, OTHER_EVERY_MS), tickMs) * slowdown(demands.get(i));
            periods[i] = Math.max(usualPeriod(everyMs, tickMs), slowed);
            weights += weight(demands.get(i));
            order.add(i);
        }
        // The most modest are served first, so that what they leave of their share goes to the others.
        order.sort(Comparator.comparingDouble(i -> demands.get(i).roundNanos() / periods[i] / weight(demands.get(i))));
        double left = PLANNED_SHARE * budgetNanos;
        for (int i : order) {
            Demand demand = demands.get(i);
            double share = left * weight(demand) / weights;
            periods[i] = Math.max(periods[i], (int) Math.ceil(demand.roundNanos() / share));
            left -= demand.roundNanos() / periods[i];
            weights -= weight(demand);
        }
        return periods;
    }

    static int everyMs(boolean prompt, int freshEnoughMs) {
        return prompt ? PROMPT_EVERY_MS : freshEnoughMs > PATIENT_EVERY_MS ? PATIENT_EVERY_MS : OTHER_EVERY_MS;
    }

    /** A whole number of beats, a beat being the usual period of a prompt category. */
    static int usualPeriod(int everyMs, double tickMs) {
        int beat = (int) Math.max(1, Math.round(PROMPT_EVERY_MS / tickMs));
        return beat * (int) Math.max(1, Math.round(everyMs / tickMs / beat));
    }

    /**
     * Whether there is time to read on the beat, and to leave the ticks between alone. That is worth much, because the
     * game empties the processor's caches in each tick, and the first read after that costs as much as dozens.
     */
    static boolean fitsBeats(List<Demand> demands, int[] periods, long budgetNanos) {
        double promptRound = 0;
        double eachTick = 0;
        for (int i = 0; i < periods.length; i++) {
            promptRound += demands.get(i).prompt() ? demands.get(i).roundNanos() : 0;
            eachTick += demands.get(i).roundNanos() / periods[i];
        }
        return Math.max(promptRound, eachTick) <= BEAT_SHARE * budgetNanos;
    }

    /** The game calls a getter only during a chat, so its author had no reason to make it cheap. */
    private static int slowdown(Demand demand) {
        return (int) Math.max(1, Math.min(demand.readNanos() / (CHEAP_READ_NANOS * weight(demand)), MOST_SLOWDOWN));
    }

    private static double weight(Demand demand) {
        return demand.prompt() ? PROMPT_WEIGHT : 1;
    }
}

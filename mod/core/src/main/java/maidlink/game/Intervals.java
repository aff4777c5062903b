package maidlink.game;

/**
 * The {@code interval_ms} that the catalog declares. They follow the measured age of the oldest sample, and not the
 * plan, so they are true even when the plan is wrong. A change costs a snapshot, so they rise at once and with room to
 * spare, and fall only after a quiet while.
 */
final class Intervals {
    static final long QUIET_MS = 15_000;

    /** Covers uneven ticks, and the few milliseconds until the link thread sends a sample. */
    private static final double MARGIN = 1.2;

    private static final double RISE = 1.5;
    private static final double WORTH_A_FALL = 0.85;
    private static final int STEP_MS = 50;

    private final int[] least;
    private final int[] declared;
    private final double[] peaks;
    private long windowBegan;
    private boolean changed;

    /** No category's interval is ever under its entry in {@code least}. */
    Intervals(int[] least, long now) {
        this.least = least;
        declared = least.clone();
        peaks = new double[least.length];
        windowBegan = now;
    }

    /** Notes that a category's oldest sample will be this old before it is replaced. */
    void observe(int category, double ageMs) {
        peaks[category] = Math.max(peaks[category], ageMs);
        if (ageMs * 1.1 > declared[category]) {
            declared[category] = roundUp(ageMs * (declared[category] == 0 ? MARGIN : RISE));
            changed = true;
        }
    }

    /** Call this after every category has been observed. It says whether the daemon must be told. */
    boolean review(long now) {
        if (now - windowBegan >= QUIET_MS) {
            windowBegan = now;
            for (int i = 0; i < declared.length; i++) {
                int enough = Math.max(least[i], roundUp(peaks[i] * MARGIN));
                if (enough < declared[i] * WORTH_A_FALL) {
                    declared[i] = enough;
                    changed = true;
                }
                peaks[i] = 0;
            }
        }
        boolean tell = changed;
        changed = false;
        return tell;
    }

    int[] declared() {
        return declared.clone();
    }

    private static int roundUp(double ms) {
        return (int) Math.min(Math.ceil(ms / STEP_MS) * STEP_MS, Integer.MAX_VALUE);
    }
}

package maidlink.game;

import java.util.ArrayDeque;

/** The order in which one category of all the maids is read: whoever has been due the longest goes next. */
final class Rotation<M> {
    static final long NEVER = Long.MAX_VALUE / 2;

    /** A rest ends this long before the promised age, which leaves time to read everybody. */
    private static final int WAKE_EARLY_MS = 9000;

    final int index;
    final boolean prompt;
    final int everyMs;
    /** In steps: the period that the plan has given, and the one that it gives a cheap category with time to spare. */
    int period = 1;

    int usualPeriod = 1;
    /** All the maids are due at this step, and at each period before and after it. With NEVER, each has her own time. */
    long beatAt = NEVER;
    /** What one read costs, on average. */
    double costNanos = 1000;

    private final int freshEnoughMs;
    private final ArrayDeque<Tracked<M>> unread = new ArrayDeque<>();
    private final ArrayDeque<Tracked<M>> read = new ArrayDeque<>();

    /** The step at which the next read would come if the reads of a period were spread evenly over it. */
    private double evenPace;

    private boolean resting;

    Rotation(int index, boolean prompt, int freshEnoughMs) {
        this.index = index;
        this.prompt = prompt;
        this.freshEnoughMs = freshEnoughMs;
        everyMs = SamplingPlan.everyMs(prompt, freshEnoughMs);
    }

    void add(Tracked<M> maid) {
        unread.add(maid);
    }

    void dropGone() {
        unread.removeIf(maid -> maid.gone);
        read.removeIf(maid -> maid.gone);
    }

    /** The step at which the next maid is due. A new maid is due when she arrives. */
    long dueAt() {
        return Math.min(unreadDueAt(), readDueAt());
    }

    /** Gives the next maid, and puts her at the back as read at this step. */
    Tracked<M> next(long step, long nowMs) {
        Tracked<M> maid;
        if (unreadDueAt() <= readDueAt()) {
            maid = unread.remove();
            maid.unread--;
        } else {
            maid = read.remove();
        }
        maid.readAt[index] = step;
        maid.readAtMs[index] = nowMs;
        read.add(maid);
        restIfFresh(nowMs);
        evenPace = Math.max(evenPace, step - 1) + (double) period / (read.size() + unread.size());
        return maid;
    }

    /**
     * While all its samples are fresh enough, only new maids are read. That goes by the clock, because ticks may change
     * their length several times in so long a wait.
     */
    void restIfFresh(long nowMs) {
        resting = oldestByClock(nowMs) < freshEnoughMs - WAKE_EARLY_MS;
    }

    /** How old the oldest sample will be, at the least, when it is replaced after this step. */
    double oldestMs(long step, long nowMs, double tickMs) {
        if (freshEnoughMs > WAKE_EARLY_MS) {
            return Math.max(period * tickMs, oldestByClock(nowMs) + tickMs);
        }
        return tickMs * (read.isEmpty() ? period : Math.max(period, step + 1 - read.peek().readAt[index]));
    }

    /** One slow read may be a garbage collection or the loading of a class, so it counts only so far. */
    void noteCost(long nanos) {
        costNanos += (Math.min(nanos, 4 * costNanos + 1000) - costNanos) / 8;
    }

    private long oldestByClock(long nowMs) {
        return read.isEmpty() ? 0 : nowMs - read.peek().readAtMs[index];
    }

    private long unreadDueAt() {
        return unread.isEmpty() ? NEVER : unread.peek().arrivedStep;
    }

    private long readDueAt() {
        if (read.isEmpty() || resting) {
            return NEVER;
        }
        long readAt = read.peek().readAt[index];
        if (beatAt != NEVER) {
            return readAt + period - Math.floorMod(readAt - beatAt, period);
        }
        // A slowed category is read early at an even pace, or it would idle for a period and then fall behind.
        return Math.min(readAt + period, Math.max(readAt + usualPeriod, (long) Math.ceil(evenPace)));
    }
}

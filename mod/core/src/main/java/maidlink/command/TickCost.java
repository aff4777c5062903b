package maidlink.command;

import java.util.Arrays;
import java.util.stream.LongStream;

/** What the mod took of each of the last ticks, by the clock. Only the game thread uses it. */
public final class TickCost {
    static final int TICKS = 200;

    private final long[] nanos = new long[TICKS];
    private long count;

    public void note(long tickNanos) {
        nanos[(int) (count++ % TICKS)] = tickNanos;
    }

    public double meanMs() {
        return noted().average().orElse(0) / 1e6;
    }

    public double longestMs() {
        return noted().max().orElse(0) / 1e6;
    }

    private LongStream noted() {
        return Arrays.stream(nanos).limit(count);
    }
}
